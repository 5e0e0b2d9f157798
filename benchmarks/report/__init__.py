"""Turn stored results into the tables of docs/benchmarks.md."""
