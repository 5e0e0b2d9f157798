"""Average and individual treatment effects on several outcomes, with a multi-task CNN-LSTM."""

from . import datasets
from .api.fit import Fit
from .api.fitting import fit_mtcnnlstm
from .api.predictor import Predictor
from .api.records import add_history
from .api.rule import Rule
from .core.control import Control
from .core.errors import FitError, InputError, MtcnnlstmWarning, OverlapWarning
from .core.version import __version__
from .data.trajectory import Trajectory
from .explain.views import shap_importance
from .features.copula import EmpiricalCopula
from .features.smoother import SplineSmoother
from .outcomes import Binary, Continuous, Count, Recurrent, Survival
from .plots.explanations import plot_shap
from .plots.histories import plot_history_curves, plot_history_importance
from .plots.predicted import plot_cate_summary
from .plots.studies import plot_comparison, plot_perturbation
from .published.fitting import fit_published
from .published.single import PublishedFit
from .reports.predicted import summarize_effects
from .storage.saving import load
from .studies.comparison import compare_estimators
from .studies.perturbation import perturbation_analysis
from .studies.runner import run_study, summarize_study
from .studies.simulation import Simulation, simulate_copula_paper
from .treatments.arms import Arms
from .treatments.dose import Dose

__all__ = [
    "Arms",
    "Binary",
    "Continuous",
    "Control",
    "Count",
    "Dose",
    "EmpiricalCopula",
    "Fit",
    "FitError",
    "InputError",
    "MtcnnlstmWarning",
    "OverlapWarning",
    "Predictor",
    "PublishedFit",
    "Recurrent",
    "Rule",
    "Simulation",
    "SplineSmoother",
    "Survival",
    "Trajectory",
    "__version__",
    "add_history",
    "compare_estimators",
    "datasets",
    "fit_mtcnnlstm",
    "fit_published",
    "load",
    "perturbation_analysis",
    "plot_cate_summary",
    "plot_comparison",
    "plot_history_curves",
    "plot_history_importance",
    "plot_perturbation",
    "plot_shap",
    "run_study",
    "shap_importance",
    "simulate_copula_paper",
    "summarize_effects",
    "summarize_study",
]
