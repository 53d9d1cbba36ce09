"""From alignments to the calls of each fragment."""
