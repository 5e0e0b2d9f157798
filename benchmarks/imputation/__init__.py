"""Multiple imputation of a confounder that is missing at random."""
