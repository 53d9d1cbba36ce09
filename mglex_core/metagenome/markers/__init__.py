"""The search for single-copy marker genes, and the quality of bins."""
