"""The submodels of the MGLEX paper. Equation numbers are those of its supplement."""
