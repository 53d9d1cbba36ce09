class: GalaxyWorkflow
label: "MGLEX: compare the methylation of samples"
doc: >-
  From a collection of aligned reads, one element a sample, to the loci whose reads form a methylated and an
  unmethylated cluster, with a test of whether the samples have different shares of them.
license: MIT
release: 0.2.0
creator:
  - class: Organization
    name: The MGLEX for Galaxy contributors
inputs:
  alignments:
    type: collection
    collection_type: list
    format: [bam, unsorted.bam, cram, sam]
    doc: Bisulfite, EM-seq, Nanopore or PacBio reads. Each element is a sample, and gives it its name.
  reference:
    type: data
    format: [fasta, fasta.gz]
    optional: true
    doc: The genome that they were aligned to. Reads from Bismark, DRAGEN, Nanopore and PacBio need none.
  variants:
    type: data
    format: [vcf, vcf_bgzip]
    optional: true
    doc: The samples' variants. Sites that they change are left out, so that genotypes do not pass for methylation.
  regions:
    type: data
    format: [bed, txt]
    optional: true
    doc: A BED file. Without it, all reads are searched.
  min_reads:
    type: int
    default: 10
    doc: The fewest reads, of all samples together, at a place that is tested.
  gap:
    type: float
    default: 0.5
    doc: The difference in methylation that the two groups of reads must exceed, from 0.1 to 0.9.
  fdr:
    type: float
    default: 0.05
    doc: The false discovery rate of the loci.
outputs:
  loci:
    outputSource: bipolar/loci
  comparison:
    outputSource: dpm/summary
  samples:
    outputSource: dpm/samples
  clusters:
    outputSource: dpm/clusters
  reads:
    outputSource: dpm/assignments
  pictures:
    outputSource: dpm/report
  tagged:
    outputSource: tag/tagged
steps:
  calls:
    doc: Lists the methylation of each fragment.
    tool_id: mglex_calls
    tool_version: 0.2.0+galaxy0
    state:
      reads:
        source: samples
        genome: {source: history}
        typed: null
        kind: {source: methylation, mask: null, modification: 5mC, motif: null}
        filters: {min_mapq: 10, min_base_quality: 10, keep_duplicates: false, read_groups: false, trim_start: 0,
          trim_end: 0, trim_start_r2: null, trim_end_r2: null}
        long_reads: {min_confidence: 0.8, hydroxymethyl: missing, unlisted_unknown: false}
    in:
      reads|alignments: alignments
      reads|genome|reference: reference
      reads|regions: regions
      reads|kind|variants: variants
  bipolar:
    doc: Finds the bipolar loci of all samples together.
    tool_id: mglex_bipolar
    tool_version: 0.2.0+galaxy0
    state:
      reads:
        source: calls
        regions: null
        typed: null
        windows: {window: 4, max_span: 10000}
      advanced: {method: calibrated, delta: 0.5, min_group: 2}
    in:
      reads|calls: calls/calls
      min_reads: min_reads
      fdr: fdr
      advanced|tau: gap
  dpm:
    doc: Clusters the reads of each locus, and compares the samples.
    tool_id: mglex_dpm
    tool_version: 0.2.0+galaxy0
    state:
      reads: {source: calls, typed: null}
      pictures: 20
      advanced: {method: calibrated, alpha: 1.0, prior_a: null, prior_b: null, priors: null}
    in:
      reads|calls: calls/calls
      reads|regions: bipolar/bed
  tag:
    doc: Marks each read with its cluster, for IGV.
    tool_id: mglex_tag
    tool_version: 0.2.0+galaxy0
    state:
      region: null
    in:
      alignments: alignments
      assignments: dpm/assignments
      reference: reference
