"""Genome bins from metagenomes, and read clustering for bipolar methylation. See `mglex_core.api`."""

__version__ = "0.2.0"
