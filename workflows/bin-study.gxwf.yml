class: GalaxyWorkflow
label: "MGLEX: bin a study"
doc: >-
  From the assemblies and paired reads of a study to genome bins, with no alignment. Every assembly gets the
  depths of all samples in a job of its own, and its bins are named after it.
license: MIT
release: 0.2.0
creator:
  - class: Organization
    name: The MGLEX for Galaxy contributors
inputs:
  assemblies:
    type: collection
    collection_type: list
    format: [fasta, fasta.gz]
    doc: One assembly for each sample or group of samples. The identifiers name the bins.
  reads:
    type: collection
    collection_type: list:paired
    doc: The reads of all samples. The identifiers name the samples.
  least share placed:
    type: float
    default: 0
    doc: >-
      An assembly's job stops if less of a sample fits it. With 0, samples need have nothing in common.
outputs:
  bins:
    outputSource: pool/output
  good bins:
    outputSource: pool_good/output
  depth:
    outputSource: bin/coverage
  contig2bin:
    outputSource: bin/contig2bin
  assignments:
    outputSource: bin/assignments
  summary:
    outputSource: bin/summary
  report:
    outputSource: bin/report
steps:
  bin:
    doc: Runs once for each assembly.
    tool_id: mglex_bin
    tool_version: 0.2.0+galaxy0
    state:
      depth: {source: pairs, min_identity: null}
      min_length: 1000
      min_bin_size: 200000
      naming: {source: assembly}
      good: medium
      advanced:
        min_probability: 0.6
        taxonomy: null
        genes: {source: search}
        split_by: null
        no_split: false
        sample_id: assembly
        further: [coverage]
    in:
      contigs: assemblies
      depth|pairs: reads
      depth|min_placed: least share placed
  pool:
    doc: Puts the bins of all assemblies in one list.
    tool_id: __APPLY_RULES__
    tool_version: 1.1.0
    state:
      rules:
        rules: [{type: add_column_metadata, value: identifier1}]
        mapping: [{type: list_identifiers, columns: [0]}]
    in:
      input: bin/bin_files
  pool_good:
    doc: Puts the good bins of all assemblies in one list.
    tool_id: __APPLY_RULES__
    tool_version: 1.1.0
    state:
      rules:
        rules: [{type: add_column_metadata, value: identifier1}]
        mapping: [{type: list_identifiers, columns: [0]}]
    in:
      input: bin/good_bins
