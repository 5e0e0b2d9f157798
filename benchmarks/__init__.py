"""Accuracy, coverage and speed against the peers. Run a part as ``python -m benchmarks.<part>``."""
