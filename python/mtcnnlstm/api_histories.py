"""Public names and fit methods: histories."""

from .effects import histories
from .inputs.long import add_history
from .plots.histories import plot_history_curves, plot_history_importance

__all__ = ["add_history", "plot_history_curves", "plot_history_importance"]


class Methods:
    """Methods of a fit, as `name = module.function`."""

    history_curves = histories.history_curves
    history_importance = histories.history_importance
