class: GalaxyWorkflow
label: "MGLEX: refine other binners' results"
doc: >-
  Combines the binnings of any programs into one: removes contaminants, splits and merges bins, and recruits
  the contigs that were dropped.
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
  depth:
    type: data
    format: [tabular, tsv, csv, txt]
    doc: The depth of each contig in each sample, from MGLEX coverage or another program.
  binnings:
    type: collection
    collection_type: list
    format: [tabular, tsv, csv, txt]
    optional: true
    doc: One table of contig and bin from each binner, as DAS Tool and Binette take them.
  FASTA bins:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    optional: true
    doc: In place of tables or beside them, one binner's bins, as MetaBAT2 and SemiBin give them.
  more FASTA bins:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    optional: true
    doc: Those of a second binner.
outputs:
  given bins:
    outputSource: refine/given_bins
  changes:
    outputSource: refine/changes
  bins:
    outputSource: refine/bin_files
  good bins:
    outputSource: refine/good_bins
  contig2bin:
    outputSource: refine/contig2bin
  assignments:
    outputSource: refine/assignments
  summary:
    outputSource: refine/summary
  report:
    outputSource: refine/report
steps:
  refine:
    doc: Builds one binning from all of them.
    tool_id: mglex_refine
    tool_version: 0.2.0+galaxy0
    state:
      collections:
      - fasta: {$link: FASTA bins}
      - fasta: {$link: more FASTA bins}
      depth: {source: table, links: null}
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
      bins: binnings
      depth|coverage: depth
