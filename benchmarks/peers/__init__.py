"""grf and dbarts on the same draws. ``python -m benchmarks.peers`` fills their cache."""
