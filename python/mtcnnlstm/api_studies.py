"""Public names and fit methods: studies."""

from .explain import shapley
from .explain.views import shap_importance
from .plots.explanations import plot_shap
from .plots.studies import plot_comparison, plot_perturbation
from .studies.comparison import compare_estimators
from .studies.perturbation import perturbation_analysis
from .studies.runner import run_study, summarize_study
from .studies.simulation import Simulation

__all__ = [
    "Simulation",
    "compare_estimators",
    "perturbation_analysis",
    "plot_comparison",
    "plot_perturbation",
    "plot_shap",
    "run_study",
    "shap_importance",
    "summarize_study",
]


class Methods:
    """Methods of a fit, as `name = module.function`."""

    shap_values = shapley.shap_values
