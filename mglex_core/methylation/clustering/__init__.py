"""The Dirichlet process mixture of reads."""
