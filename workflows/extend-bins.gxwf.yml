class: GalaxyWorkflow
label: "MGLEX: extend known bins"
doc: >-
  Trains a model on contigs whose bins are known, places the rest of the assembly, writes the bins, and scores
  them against the truth.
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
  known bins:
    type: data
    format: [tabular, tsv, csv, txt]
    doc: A table of contig and bin, with a few contigs of each bin.
  truth:
    type: data
    format: [tabular, tsv, csv, txt]
    doc: The true genome of each contig. If there is none, give the known bins again, to see how many stay in place.
outputs:
  model:
    outputSource: train/model
  assignments:
    outputSource: posterior/assignments
  bins:
    outputSource: extract/bin_files
  scores:
    outputSource: evaluate/scores
steps:
  train:
    doc: Learns what the contigs of each bin look like.
    tool_id: mglex_train
    tool_version: 0.2.0+galaxy0
    state:
      binning: {source: table}
      sequence: {source: contigs}
      taxonomy: null
      advanced: {list_name: genome, method: calibrated, submodels: null}
    in:
      binning|bins: known bins
      sequence|contigs: contigs
      coverage: depth
  classify:
    doc: Scores every contig against each bin.
    tool_id: mglex_classify
    tool_version: 0.2.0+galaxy0
    state:
      sequence: {source: contigs}
      taxonomy: null
      advanced: {all_bins: false, require_evidence: true}
    in:
      model: train/model
      sequence|contigs: contigs
      coverage: depth
  posterior:
    doc: Picks a bin for each contig, or none.
    tool_id: mglex_posterior
    tool_version: 0.2.0+galaxy0
    state:
      min_probability: 0.6
      advanced: {beta: 1.0}
    in:
      likelihood: classify/likelihood
  extract:
    doc: Writes each bin as FASTA.
    tool_id: mglex_extract
    tool_version: 0.2.0+galaxy0
    state:
      binning: {source: table}
      quality: null
      grade: medium
      sample_id: assembly
    in:
      contigs: contigs
      binning|bins: posterior/assignments
  evaluate:
    doc: Scores the assignments.
    tool_id: mglex_evaluate
    tool_version: 0.2.0+galaxy0
    state:
      collections: []
      advanced: {match: auto, per_bin: false, calibration: false, beta_scan: false}
    in:
      truth: truth
      prediction: posterior/assignments
      contigs: contigs
