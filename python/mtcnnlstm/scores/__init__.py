"""Doubly robust scores from held-out predictions, in NumPy alone."""
