"""How well a binning recovers known genomes."""
