"""The tables and files of binning, one module a format."""
