"""The steps from files to files that several tools share."""
