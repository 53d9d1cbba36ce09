"""Bins from scratch, refinement and bin quality."""
