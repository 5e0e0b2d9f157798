"""Plots with matplotlib, drawn from the same tables as those of R."""
