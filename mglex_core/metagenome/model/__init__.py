"""The submodels, their aggregate, and what follows from its likelihoods."""
