"""Genomes from contigs."""
