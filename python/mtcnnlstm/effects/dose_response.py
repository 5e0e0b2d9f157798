"""The mean outcome had everybody had each dose."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, require_level
from ..crossfit.state import CrossFit
from ..inference.intervals import interval_table, score_limits, tests
from ..treatments.dose import DoseGrid
from .imputations import require_one_grid
from .options import Names, as_numbers, measures
from .question import Question, with_subgroups

_MOST_DOSES, _BINS = 500, 40


def dose_response(
    fit: CrossFit,
    at: ArrayLike | None = None,
    *,
    reference: float | None = None,
    estimand: Names = None,
    horizon: float | None = None,
    by: str | None = None,
    outcomes: Names = None,
    sample: bool = False,
    simultaneous: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Estimate the doubly robust dose-response curve. See `Dose` for an example.

    Parameters
    ----------
    at
        Doses within the study's range. By default 25, between its 1st and 99th percentiles; or all
        its doses, if they are few. Between those few the curve is drawn straight.
    reference
        A dose. The estimates are then differences from the mean at that one, with p-values.
    simultaneous
        Whether the band holds at all the doses of an outcome at once.
    estimand, horizon, by, outcomes, sample, level, data
        As in `ate`.

    Returns
    -------
    A row per outcome and `dose`, with its estimate and interval. `attrs["doses"]` says where doses
    were given, and `attrs["band"]` which kind of band it is.
    """
    require_level(level)
    grid, tables = cast(DoseGrid, fit.treatment), []
    doses = grid.usual_doses if at is None else as_numbers("at", at)
    if len(doses) > _MOST_DOSES:
        raise InputError(f"`at` must be at most {_MOST_DOSES} doses.")
    weights, labels = grid.weights_at(doses, "`at`"), pd.DataFrame({"dose": doses})
    if reference is not None:
        if np.ndim(reference):
            raise InputError(f"`reference` must be one dose, not {reference!r}.")
        weights = weights - grid.weights_at(reference, "`reference`")
        labels["reference"] = float(reference)
    require_one_grid(fit)
    whole = Question.ask(fit, measures(fit, outcomes, estimand, horizon), "all", by, data, sample)
    for measure in whole.measures:
        answer = replace(whole, measures=[measure]).answer(fit)
        jacobian, support = np.kron(np.eye(len(answer.rows)), weights), answer.supports[0]
        means = answer.estimates if reference is None else answer.for_contrasts
        curve = means.mapped(jacobian @ means.value, jacobian)
        if reference is not None:
            span = support.high - support.low
            tables.append(interval_table(curve, level, simultaneous=simultaneous, largest=span))
            continue
        critical, size = tests(curve, level, simultaneous)[1], jacobian @ answer.of_means("size")
        low, high = score_limits(curve, critical, size, support)
        columns = {
            "estimate": curve.value,
            "std_error": curve.error,
            "conf_low": low,
            "conf_high": high,
        }
        tables.append(pd.DataFrame(columns))
    cells = whole.cells(labels, "none" if reference is None else "difference")
    table = with_subgroups(cells.join(pd.concat(tables, ignore_index=True)), by)
    table.attrs |= {
        "doses": _given(fit, grid),
        "band": "simultaneous" if simultaneous else "pointwise",
    }
    return table


def _given(fit: CrossFit, grid: DoseGrid) -> dict[str, list[float]]:
    """Return a histogram of the study's doses, with a bar for each if they are few."""
    if grid.exact:
        return {"dose": grid.points.tolist(), "share": grid.shares.tolist()}
    doses, weights = grid.doses_of(fit.sample.assigned), fit.sample.weights
    bins = np.digitize(doses, np.linspace(grid.usual_doses[0], grid.usual_doses[-1], _BINS))
    sizes = np.bincount(bins, weights)
    centres = np.bincount(bins, weights * doses)[sizes > 0] / sizes[sizes > 0]
    return {"dose": centres.tolist(), "share": (sizes[sizes > 0] / sizes.sum()).tolist()}
