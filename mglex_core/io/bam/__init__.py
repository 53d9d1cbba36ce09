"""Alignments in BAM, CRAM and SAM files."""
