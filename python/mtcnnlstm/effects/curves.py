"""Adjusted survival curves under each arm."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ..arrays import Array
from ..errors import InputError, require_choice
from ..outcomes import Survival
from ..outcomes.base import ARMS
from ..scores.aipw import Scores
from ..state import CrossFit
from .influence import effective_size, pooled
from .intervals import tests
from .means import TARGETS, Moments
from .options import Names, as_numbers, outcomes_of_type

_POINTS, _MOST_POINTS = 25, 500


def survival_curves(
    fit: CrossFit,
    times: ArrayLike | None = None,
    *,
    target: str = "all",
    outcomes: Names = None,
    simultaneous: bool = True,
    level: float = 0.95,
) -> pd.DataFrame:
    """Estimate survival had everybody been a control, and had everybody been treated.

    Parameters
    ----------
    times
        By default, 25 times up to the horizon.
    target, outcomes, level
        As in `ate`.
    simultaneous
        Whether the band holds for both arms of an outcome at all the times at once.

    Returns
    -------
    outcome, arm, time, estimate, std_error, conf_low, conf_high.

    Examples
    --------
    >>> list(fit.survival_curves([0.5, 1])["arm"])
    ['control', 'control', 'treated', 'treated']
    """
    require_choice("target", target, TARGETS)
    sample, tables = fit.sample, []
    for k, outcome in outcomes_of_type(fit, Survival, outcomes):
        at = np.linspace(0, outcome.horizon or 0, _POINTS + 1)[1:]
        if times is not None:
            at = np.unique(as_numbers("times", times))
        if at[0] < 0 or at[-1] == 0 or len(at) > _MOST_POINTS:
            raise InputError(f"`times` must be at most {_MOST_POINTS} times after the start, 0.")
        splits = [
            outcome.curve_scores(sample.observed[k], sample, nuisance, at.tolist())
            for nuisance in fit.nuisances(k)
        ]
        table = curve_table(
            splits, at, sample.weights, sample.clusters, target, level, simultaneous
        )
        table.insert(0, "outcome", outcome.name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def curve_table(
    splits: Sequence[Sequence[Scores]],
    times: Array,
    weights: Array,
    clusters: Array | None = None,
    target: str = "all",
    level: float = 0.95,
    simultaneous: bool = True,
) -> pd.DataFrame:
    """Tabulate curves from each split's scores of survival at each time."""
    moments = [Moments.of(scores, target) for scores in splits]
    found = pooled([each.means(weights, clusters) for each in moments])
    critical, tables = tests(found, level, simultaneous)[1], []
    for side, arm in enumerate(ARMS):
        survival, error = np.clip(found.value[side::2], 0, 1), found.error[side::2]
        size = effective_size((weights * moments[0].reach)[splits[0][0].treated == side])
        # Wilson's form keeps the band honest where there have been few events, or none.
        pull = critical[side::2] ** 2 / size
        centre = (survival + pull / 2) / (1 + pull)
        half = np.hypot(critical[side::2] * error, pull / 2) / (1 + pull)
        columns = {
            "arm": arm,
            "time": times,
            "estimate": _falling(survival),
            "std_error": error,
            "conf_low": _falling(centre - half),
            "conf_high": _falling(centre + half),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _falling(values: Array) -> Array:
    """A band that holds a falling curve still holds it after this projection."""
    return np.clip(isotonic_regression(values, increasing=False).x, 0, 1)
