"""The search for genomes, and refinement."""
