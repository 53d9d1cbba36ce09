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
      depth: {source: one, links: true}
    in:
      depth|alignments: alignments
      depth|contigs: contigs
  join:
    doc: Joins the samples into one table.
    tool_id: mglex_coverage
    tool_version: 0.1.0+galaxy0
    state:
      depth: {source: tables}
    in:
      depth|tables: measure/coverage
  bin:
    doc: Sorts the contigs into bins.
    tool_id: mglex_bin
    tool_version: 0.1.0+galaxy0
    state:
      depth: {source: table}
    in:
      contigs: contigs
      depth|coverage: join/coverage
      depth|links: measure/links
