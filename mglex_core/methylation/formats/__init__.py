"""The tables and files of read clustering, one module a format."""
