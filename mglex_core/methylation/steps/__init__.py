"""The steps from files to files behind the tools."""
