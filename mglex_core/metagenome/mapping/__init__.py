"""Finding where reads lie on the contigs, as exactly as depths and links need."""
