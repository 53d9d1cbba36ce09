"""Clusters of reads by their methylation."""
