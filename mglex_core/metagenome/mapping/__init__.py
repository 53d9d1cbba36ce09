"""Placing reads on contigs, just well enough for depth and links. docs/methods/read-mapping.md explains it."""
