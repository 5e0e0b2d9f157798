"""Coverage, size and cost of everything that is built on the scores."""
