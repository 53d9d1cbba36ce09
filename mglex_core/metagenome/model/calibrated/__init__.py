"""The submodels of the default method."""
