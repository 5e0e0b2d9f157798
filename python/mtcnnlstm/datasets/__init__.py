"""Public data sets, prepared for analysis."""

from .compas import load_compas

__all__ = ["load_compas"]
