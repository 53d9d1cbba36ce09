"""Per-read calls, the Dirichlet process search and the bipolar test."""
