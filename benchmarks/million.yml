# About a million contigs, 3 Gb, of 1,000 genomes in 20 samples. See large_communities.py.
synthetic: {count: 1000, size: 3580000, size_spread: 0.3}
samples: 20
depth: 5
absent: 0.2
contig_length: 1850
