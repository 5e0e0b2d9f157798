"""A fit in words, tables and plots."""
