"""Competing risks, delayed entry and recurrent events."""
