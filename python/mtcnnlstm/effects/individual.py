"""Predictions for single rows: effects, means, zero probabilities, curves and risk scores."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, chunks, own_arm
from ..core.errors import FitError, InputError, require_choice
from ..crossfit.models import Model
from ..data.columns import numbers
from ..data.covariates import Covariates
from ..data.tables import Table, as_pandas
from ..learners.tasks import Prediction
from ..numerics.hazards import CHUNK
from ..outcomes import Survival
from .support import warn_of_unsupported

_TYPES = {"mean": "", "rate": "Count", "zero": "Count", "survival": "Survival", "risk": "Survival"}


def cate(fit: Model, new: Table | None = None, *, scale: str = "response") -> pd.DataFrame:
    """Predict each row's effect: treated minus control, a column per outcome.

    Effects shrink to the average where the data say little. One warning counts the rows that the
    study does not speak for: see `covariate_support`.

    Parameters
    ----------
    new
        Rows with the fit's covariates. Without it, each row of the fit is predicted by the models
        that never saw it.
    scale
        "response" is the scale of `ate`. "link" gives differences in means, log odds, log rates
        and log hazards.

    Examples
    --------
    >>> fit.cate(study.data.head(2)).shape
    (2, 3)
    """
    require_choice("scale", scale, ("response", "link"))
    covariates, index = fit.rows_to_score(new)
    warn_of_unsupported(fit, covariates)
    return _table(index, individual_effects(fit, _predictions(fit, new, covariates), scale))


def individual_effects(
    fit: Model, predictions: list[Prediction], scale: str = "response"
) -> dict[str, Array]:
    """Turn predictions under both arms into effects, by outcome name."""
    return {
        outcome.name: fit.treatment.effect(each.link if scale == "link" else outcome.mean(each))
        for outcome, each in zip(fit.outcomes, predictions, strict=True)
    }


def predict(
    fit: Model,
    new: Table | None = None,
    *,
    type: str = "mean",
    arm: str | int | None = None,
    times: ArrayLike | None = None,
) -> pd.DataFrame:
    """Predict outcomes, a column for each outcome that has this `type`.

    Parameters
    ----------
    new
        Rows with the fit's covariates. Without it, each row of the fit is predicted by the models
        that never saw it.
    type
        "mean" is the expected outcome: a mean, a risk, a count over the row's exposure, or the
        RMST. For counts, "rate" is per unit of exposure and "zero" is the probability of a zero.
        For censored times, "risk" is the log relative hazard, and "survival" gives curves in long
        form: row, outcome, time, survival.
    arm
        "treated" or "control", or 1 or 0 unless that labels the other arm. By default, each row's
        own treatment.
    times
        When to evaluate survival. By default, 21 times from zero to the horizon.

    Examples
    --------
    >>> list(fit.predict(study.data.head(2), type="zero", arm="treated"))
    ['y2']
    """
    require_choice("type", type, _TYPES)
    offered = [k for k, outcome in enumerate(fit.outcomes) if type in outcome.prediction_types]
    if not offered:
        raise InputError(f"type='{type}' needs a {_TYPES[type]} outcome; there is none.")
    if times is not None and type != "survival":
        raise InputError("`times` goes with type='survival'.")
    new = as_pandas(new)
    covariates, index = fit.rows_to_score(new)
    if arm is not None:
        treated = np.full(len(index), fit.treatment.position(arm))
    else:
        treated = fit.trained().sample.treated if new is None else fit.treatment.read(new)
    if new is not None or arm is not None:
        warn_of_unsupported(fit, covariates, treated)
    predictions = _predictions(fit, new, covariates)
    if type == "survival":
        return _curves(fit, index, predictions, treated, times)
    columns = {}
    for k in offered:
        rows = fit.trained().sample.observed[k] if new is None else new
        columns[fit.names[k]] = own_arm(
            fit.outcomes[k].predict(type, predictions[k], rows), treated
        )
    return _table(index, columns)


def _predictions(fit: Model, new: Table | None, covariates: Covariates) -> list[Prediction]:
    return fit.trained().training_predictions() if new is None else fit.predictions(covariates)


def _table(index: pd.Index, columns: dict[str, Array]) -> pd.DataFrame:
    return pd.DataFrame({name: _finite(name, values) for name, values in columns.items()}, index)


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise FitError(f"Predictions of '{name}' are not finite. Look for extreme covariates.")
    return values


def _curves(
    fit: Model,
    index: pd.Index,
    predictions: list[Prediction],
    treated: Array,
    times: ArrayLike | None,
) -> pd.DataFrame:
    tables = []
    for outcome, prediction in zip(fit.outcomes, predictions, strict=True):
        if isinstance(outcome, Survival):
            default = np.linspace(0, outcome.horizon or 0, 21)
            at = default if times is None else numbers(pd.Series(np.ravel(times), name="times"))
            survival = [
                own_arm(outcome.curves(prediction.take(rows), at), treated[rows]).ravel()
                for rows in chunks(len(treated), CHUNK)
            ]
            long = {
                "row": index.to_flat_index().repeat(len(at)),
                "outcome": outcome.name,
                "time": np.tile(at, len(treated)),
                "survival": _finite(outcome.name, np.concatenate(survival)),
            }
            tables.append(pd.DataFrame(long))
    return pd.concat(tables, ignore_index=True)
