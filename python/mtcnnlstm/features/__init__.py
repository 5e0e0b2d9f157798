"""From covariates to the inputs of a network."""
