# The example's contigs, BAM files, coverage.tsv and truth.tsv come from
#   mglex simulate --community test-data/community.yml --seed 3 --output example
synthetic:
  - {name: genome, count: 3, size: 285000, size_spread: 0.03}
  - {name: minor, count: 2, size: 5000, size_spread: 0.2}
markers: true
samples: 3
depth: 4.2
abundance_spread: 0.2
sample_spread: 0.6
absent: 0
contig_length: 5000
min_contig_length: 700
alignments: true
error_rate: 0.001
