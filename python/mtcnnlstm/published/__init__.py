"""The papers' own procedure: one network on one split, and summaries of what it predicts."""
