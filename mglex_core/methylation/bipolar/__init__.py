"""The test for bipolar methylation, and its loci."""
