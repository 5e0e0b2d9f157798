"""What a fit says about a history: its curves by arm, and when it matters to the effect."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, checked_count, listing, require_choice
from ..crossfit.models import Trained
from ..data.trajectory import Trajectory, date_of
from ..features.history import HistorySmoother
from .imputations import mean_over_imputations
from .individual import predicted_effects

_CURVE_ROWS, _IMPORTANCE_ROWS = 100_000, 2000


@mean_over_imputations
def history_curves(fit: Trained, history: str | None = None) -> pd.DataFrame:
    """Describe the smoothed curves of each arm. A gap between the arms is confounding.

    Parameters
    ----------
    history
        The history's name, if the fit has several.

    Returns
    -------
    A row per arm and time: history, arm, time; the curves' mean, lower_quartile and
    upper_quartile; and the share of the arm with a reading, present.

    Examples
    --------
    >>> import mtcnnlstm as mt
    >>> lab = mt.Trajectory("lab", ["x1", "x2", "x3"], times=[-3, -2, -1])
    >>> brief = mt.Control(steps=20)
    >>> fit = mt.fit_mtcnnlstm(study.data, study.outcomes[0], "z", lab, seed=1, control=brief)
    >>> fit.history_curves().shape
    (6, 7)
    >>> figure = mt.plot_history_curves(fit.history_curves())
    >>> figure = mt.plot_history_importance(fit.history_importance())
    """
    from statsmodels.stats.weightstats import DescrStatsW

    trajectory, span = _find(fit, history)
    sample = fit.sample
    readings = sample.covariates.values[:, span]
    smoother = HistorySmoother.learn(trajectory, readings)
    tables = []
    for arm, _, inside in sample.strata():
        rows = _some(inside & (sample.weights > 0), _CURVE_ROWS, fit.seed)
        weights = sample.weights[rows]
        curves = DescrStatsW(smoother.curves(readings[rows]), weights)
        lower, upper = curves.quantile([0.25, 0.75], return_pandas=False)
        table = {
            "history": trajectory.name,
            "arm": arm,
            "time": _shown(smoother.times, trajectory),
            "mean": curves.mean,
            "lower_quartile": lower,
            "upper_quartile": upper,
            "present": np.average(~np.isnan(readings[rows]), axis=0, weights=weights),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


@mean_over_imputations
def history_importance(
    fit: Trained, history: str | None = None, *, windows: int = 8
) -> pd.DataFrame:
    """Find which stretch of a history matters to the predicted effects.

    The readings in each window of time are replaced in turn by the population's curve, for up to
    2,000 rows of the fit. This describes the model, and is neither a test nor the effect of
    changing the readings. See `history_curves` for an example.

    Parameters
    ----------
    history
        The history's name, if the fit has several.
    windows
        How many equal stretches of time to try. Those without readings are left out.

    Returns
    -------
    A row per outcome and window: history, outcome, start, end, and importance, the root mean
    square change in the predicted effects, in the effect's units, over all arms.
    """
    windows = checked_count("windows", windows)
    trajectory, span = _find(fit, history)
    sample = fit.sample
    smoother = HistorySmoother.learn(trajectory, sample.covariates.values[:, span])
    population = smoother.centre + smoother.spread * smoother.population
    rows = _some(sample.weights > 0, _IMPORTANCE_ROWS, fit.seed)
    covariates = sample.covariates.take(rows)

    def effects(values: Array) -> Array:
        return predicted_effects(fit, replace(covariates, values=values), fit.treatment.contrasts())

    edges = np.linspace(smoother.times[0], smoother.times[-1], windows + 1)
    window = np.searchsorted(edges[1:-1], smoother.times, side="right")
    # Gaps stay gaps, so that only the readings' values are put to the test.
    present = ~np.isnan(covariates.values[:, span])
    used = np.unique(window[present.any(axis=0)])
    before, changes = effects(covariates.values), []
    for number in used:
        values = covariates.values.copy()
        values[:, span] = np.where(present & (window == number), population, values[:, span])
        squares = np.mean((effects(values) - before) ** 2, axis=2)
        changes.append(np.sqrt(np.average(squares, axis=1, weights=sample.weights[rows])))
    return pd.DataFrame(
        {
            "history": trajectory.name,
            "outcome": np.repeat(fit.names, len(used)),
            "start": _shown(np.tile(edges[used], len(fit.names)), trajectory),
            "end": _shown(np.tile(edges[used + 1], len(fit.names)), trajectory),
            "importance": np.transpose(changes).ravel(),
        }
    )


def _find(fit: Trained, name: str | None) -> tuple[Trajectory, slice]:
    spans = fit.sample.covariates.spans()
    histories = {item.name: (item.trajectory, span) for item, span in spans if item.trajectory}
    if not histories:
        raise InputError("The fit has no history. Fit again with a trajectory as a covariate.")
    if name is None and len(histories) > 1:
        raise InputError(
            f"The fit has the histories {listing(histories, 20)}. Name one as `history`."
        )
    name = next(iter(histories)) if name is None else name
    require_choice("history", name, histories)
    return histories[name]


def _some(eligible: Array, most: int, seed: int) -> Array:
    rows = np.flatnonzero(eligible)
    return rows if len(rows) <= most else np.random.default_rng(seed).choice(rows, most, False)


def _shown(times: Array, trajectory: Trajectory) -> Any:
    return date_of(times) if trajectory.dated else times
