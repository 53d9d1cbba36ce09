class: GalaxyWorkflow
label: "MGLEX: bin a metagenome"
doc: >-
  From contigs and aligned reads to genome bins and a report. Each sample's depth is measured in a job of
  its own, so that a cluster can do them side by side.
license: MIT
release: 0.1.0
creator:
  - class: Organization
    name: The MGLEX for Galaxy contributors
inputs:
  contigs:
    type: data
    format: [fasta, fasta.gz]
    doc: The assembly of the metagenome.
  alignments:
    type: collection
    collection_type: list
    format: [bam, unsorted.bam, cram, sam]
    doc: The reads of each sample, aligned to the contigs. The identifiers name the samples.
outputs:
  depth:
    outputSource: join/coverage
  bins:
    outputSource: bin/bin_files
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
    tool_version: 0.1.0+galaxy0
    state:
      depth:
        source: one
        links: true
        filters: {min_identity: null, min_mapq: 0, exclude_flags: 1796, trim_ends: 75}
      format: mglex
    in:
      depth|alignments: alignments
      depth|contigs: contigs
  join:
    doc: Joins the samples into one table.
    tool_id: mglex_coverage
    tool_version: 0.1.0+galaxy0
    state:
      depth: {source: tables, contigs: null}
      format: mglex
    in:
      depth|tables: measure/coverage
  bin:
    doc: Sorts the contigs into bins.
    tool_id: mglex_bin
    tool_version: 0.1.0+galaxy0
    state:
      depth: {source: table}
      min_length: 1000
      min_bin_size: 200000
      advanced:
        min_probability: 0.6
        taxonomy: null
        genes: {source: search}
        split_by: null
        further: null
    in:
      contigs: contigs
      depth|coverage: join/coverage
      depth|links: measure/links
