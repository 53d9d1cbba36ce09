"""What the benchmarks and the package's data files are made from.

Run one from `benchmarks/`, as in `python -m inputs.build_marker_set`.
"""
