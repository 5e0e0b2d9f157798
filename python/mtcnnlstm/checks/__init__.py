"""Checks of the assumptions and the models behind an estimate."""
