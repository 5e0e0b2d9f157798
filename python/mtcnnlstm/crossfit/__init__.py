"""Cross-fitting: from a sample to held-out predictions."""
