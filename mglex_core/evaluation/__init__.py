"""Metrics and simulation."""
