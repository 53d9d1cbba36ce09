"""The summary of a binning, and its report."""
