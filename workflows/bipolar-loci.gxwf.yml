class: GalaxyWorkflow
label: "MGLEX: find bipolar methylation"
doc: >-
  From the aligned reads of one sample to the loci that have both methylated and unmethylated reads, with a
  picture of the read clusters at each.
license: MIT
release: 0.2.0
creator:
  - class: Organization
    name: The MGLEX for Galaxy contributors
inputs:
  alignments:
    type: data
    format: [bam, unsorted.bam, cram, sam]
    doc: Bisulfite, EM-seq, Nanopore or PacBio reads.
  reference:
    type: data
    format: [fasta, fasta.gz]
    optional: true
    doc: The genome that they were aligned to. Reads from Bismark, DRAGEN, Nanopore and PacBio need none.
  variants:
    type: data
    format: [vcf, vcf_bgzip]
    optional: true
    doc: The sample's variants, which tell allele-specific from cell-specific methylation.
  regions:
    type: data
    format: [bed, txt]
    optional: true
    doc: A BED file. Without it, all reads are searched.
  min_reads:
    type: int
    default: 10
    doc: The fewest reads at a place that is tested.
  gap:
    type: float
    default: 0.5
    doc: The difference in methylation that the two groups of reads must exceed, from 0.1 to 0.9.
  fdr:
    type: float
    default: 0.05
    doc: The false discovery rate.
outputs:
  segments:
    outputSource: bipolar/segments
  loci:
    outputSource: bipolar/loci
  bed:
    outputSource: bipolar/bed
  report:
    outputSource: bipolar/report
  reads:
    outputSource: dpm/assignments
  clusters:
    outputSource: dpm/clusters
  pictures:
    outputSource: dpm/report
steps:
  calls:
    doc: Lists the methylation of each fragment.
    tool_id: mglex_calls
    tool_version: 0.2.0+galaxy0
    state:
      reads:
        source: alignments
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
    doc: Tests each window of CpGs, and merges the bipolar ones into loci.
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
    doc: Clusters and draws the reads of each locus.
    tool_id: mglex_dpm
    tool_version: 0.2.0+galaxy0
    state:
      reads: {source: calls, typed: null}
      pictures: 20
      advanced: {method: calibrated, alpha: 1.0, prior_a: null, prior_b: null, priors: null}
    in:
      reads|calls: calls/calls
      reads|regions: bipolar/bed
