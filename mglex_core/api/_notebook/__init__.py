"""What Python callers get around the tools, which go from files to files: frames in, results out."""
