"""Public names and fit methods: papers."""

from . import datasets
from .features.copula import EmpiricalCopula
from .features.smoother import SplineSmoother
from .published import summaries
from .published.fitting import fit_published
from .published.single import PublishedFit
from .published.summaries import plot_cate_summary, summarize_effects

__all__ = [
    "EmpiricalCopula",
    "PublishedFit",
    "SplineSmoother",
    "datasets",
    "fit_published",
    "plot_cate_summary",
    "summarize_effects",
]


class Methods:
    """Methods of a fit, as `name = module.function`."""

    cate_summary = summaries.cate_summary
