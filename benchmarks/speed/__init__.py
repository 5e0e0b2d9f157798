"""Wall-clock time beside the peers, on every core. Run it on an otherwise idle machine."""
