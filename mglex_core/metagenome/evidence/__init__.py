"""Evidence about contigs, computed from sequences, alignments and annotations."""
