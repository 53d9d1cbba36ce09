class: GalaxyWorkflow
label: "MGLEX: enrich one genome"
doc: >-
  From a few contigs of a genome to all the contigs that could belong to it, as FASTA for reassembly or curation.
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
  seeds:
    type: data
    format: [tabular, tsv, csv]
    doc: A table of contig and bin, with a few contigs of the genome. Seeds of other genomes may be in it too.
  genome:
    type: text
    doc: The genome's name in the table of seeds.
outputs:
  likelihoods:
    outputSource: classify/likelihood
  enriched:
    outputSource: enrich/fasta
steps:
  train:
    doc: Learns what the contigs of each bin look like.
    tool_id: mglex_train
    tool_version: 0.1.0+galaxy0
    state:
      binning: {source: table}
      sequence: {source: contigs}
      taxonomy: null
      advanced: {method: calibrated, submodels: null}
    in:
      binning|bins: seeds
      sequence|contigs: contigs
      coverage: depth
  classify:
    doc: Scores every contig against each bin.
    tool_id: mglex_classify
    tool_version: 0.1.0+galaxy0
    state:
      sequence: {source: contigs}
      taxonomy: null
      advanced: {all_bins: false}
    in:
      model: train/model
      sequence|contigs: contigs
      coverage: depth
  enrich:
    doc: Keeps the contigs that fit the genome.
    tool_id: mglex_enrich
    tool_version: 0.1.0+galaxy0
    state:
      bins:
      - bin: {$link: genome}
      cutoff: 0.025
    in:
      likelihood: classify/likelihood
      contigs: contigs
