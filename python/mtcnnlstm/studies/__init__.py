"""Simulations, comparisons and other work that takes many fits."""
