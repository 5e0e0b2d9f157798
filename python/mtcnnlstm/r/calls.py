"""Everything that the R package may call by name. A test holds R/ to this table."""

from collections.abc import Callable
from typing import Any

from .. import datasets
from ..api.fitting import fit_mtcnnlstm
from ..api.records import add_history
from ..core.control import Control
from ..core.workers import Futures, run_pickled
from ..data.columns import label
from ..data.imputations import numbering_columns, refuse_stacked
from ..data.trajectory import Trajectory, date_of
from ..data.vocabulary import reads_as_censoring, reads_as_event
from ..explain import views
from ..explain.views import shap_importance
from ..features.curves import spline_count
from ..features.smoother import MapMaker, maps_from
from ..outcomes import Binary, Continuous, Count, Recurrent, Survival
from ..outcomes.roles import double_role
from ..published.fitting import fit_published
from ..reports.predicted import summarize_effects
from ..studies.comparison import compare_estimators
from ..studies.perturbation import perturbation_analysis
from ..studies.runner import run_study, summarize_study
from ..treatments.arms import Arms
from ..treatments.dose import Dose
from . import fits, studies, transformers

_FUNCTIONS: list[Callable[..., Any]] = [
    # What users call.
    *(add_history, compare_estimators, fit_mtcnnlstm, fit_published, datasets.load_compas),
    *(perturbation_analysis, run_study, shap_importance, summarize_effects, summarize_study),
    # Their arguments.
    *(Binary, Continuous, Count, Recurrent, Survival, Arms, Dose, Control, Trajectory, Futures),
    # Reading input as Python does.
    *(date_of, double_role, label, reads_as_censoring, reads_as_event, spline_count),
    *(numbering_columns, refuse_stacked),
    # Fits, and tables for plots.
    *(
        fits.empty_result,
        fits.import_engine,
        fits.is_training_data,
        fits.load_numbered,
        fits.restore,
    ),
    *(fits.snapshot, fits.summary_sections, views.case, views.dependence, views.leading),
    # fda, grf, dbarts and future.
    *(transformers.learn_copula, transformers.learn_smoother, transformers.rank),
    *(transformers.smooth, studies.attach, studies.copula_paper, studies.simulation),
    *(studies.simulator, run_pickled),
]


def smoothing_with(maker: MapMaker, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call a function of the table, with every smoothing map taken from `maker`."""
    with maps_from(maker):
        return CALLS[name](*args, **kwargs)


CALLS = {function.__name__: function for function in [*_FUNCTIONS, smoothing_with]}
