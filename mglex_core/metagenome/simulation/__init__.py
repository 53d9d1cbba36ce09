"""Communities with known genomes: their sequences, abundances, contigs, depths and reads."""
