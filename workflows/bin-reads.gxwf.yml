class: GalaxyWorkflow
label: "MGLEX: bin from reads"
doc: >-
  From contigs and paired reads to genome bins, with no alignment. Each sample's depth is measured in a job of
  its own, so that a cluster can do them side by side.
license: MIT
release: 0.2.0
creator:
  - class: Organization
    name: The MGLEX for Galaxy contributors
inputs:
  contigs:
    type: data
    format: [fasta, fasta.gz]
    doc: The assembly of the metagenome.
  reads:
    type: collection
    collection_type: list:paired
    doc: The reads of each sample. The identifiers name the samples.
outputs:
  depth:
    outputSource: join/coverage
  bins:
    outputSource: bin/bin_files
  good bins:
    outputSource: bin/good_bins
  contig2bin:
    outputSource: bin/contig2bin
  assignments:
    outputSource: bin/assignments
  summary:
    outputSource: bin/summary
  report:
    outputSource: bin/report
steps:
  measure:
    doc: Runs once for each sample.
    tool_id: mglex_coverage
    tool_version: 0.2.0+galaxy0
    state:
      depth:
        source: one_pair
        links: true
        filters: {min_identity: null, min_placed: 0.005, trim_ends: 75, split_by: null, no_split: false}
      format: mglex
    in:
      depth|pairs: reads
      depth|contigs: contigs
  join:
    doc: Joins the samples into one table.
    tool_id: mglex_coverage
    tool_version: 0.2.0+galaxy0
    state:
      depth: {source: tables, rename: false, contigs: null}
      format: mglex
    in:
      depth|tables: measure/coverage
  bin:
    doc: Sorts the contigs into bins.
    tool_id: mglex_bin
    tool_version: 0.2.0+galaxy0
    state:
      depth: {source: table}
      min_length: 1000
      min_bin_size: 200000
      naming: {source: plain}
      good: medium
      advanced:
        min_probability: 0.6
        taxonomy: null
        genes: {source: search}
        split_by: null
        no_split: false
        sample_id: assembly
        further: null
    in:
      contigs: contigs
      depth|coverage: join/coverage
      depth|links: measure/links
