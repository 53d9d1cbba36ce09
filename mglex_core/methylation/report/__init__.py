"""The reports on clusters and loci."""
