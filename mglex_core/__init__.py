"""Genome bins from metagenomes, and read clustering for bipolar methylation. See `mglex_core.api`."""

__version__ = "0.1.0"
