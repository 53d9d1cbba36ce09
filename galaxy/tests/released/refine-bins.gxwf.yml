class: GalaxyWorkflow
label: "MGLEX: refine other binners' results"
doc: >-
  Combines the binnings of any programs into one: removes strangers, splits and merges bins, and recruits
  the contigs that were dropped.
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
  depth:
    type: data
    format: [tabular, tsv, csv]
    doc: The depth of each contig in each sample, from MGLEX coverage or another program.
  binnings:
    type: collection
    collection_type: list
    format: [tabular, tsv, csv]
    doc: One table of contig and bin from each binner, as DAS Tool and Binette take them.
outputs:
  changes:
    outputSource: refine/changes
  bins:
    outputSource: refine/bin_files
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
    tool_version: 0.1.0+galaxy0
    state:
      collections: []
      depth: {source: table, links: null}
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
      bins: binnings
      depth|coverage: depth
