"""Predictions for single rows: effects, means, zero probabilities, curves and risk scores."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, chunks, own_arm
from ..core.errors import FitError, InputError, listing, require_choice
from ..crossfit.models import Model
from ..crossfit.state import CrossFit
from ..data.columns import numbers
from ..data.covariates import Covariates
from ..data.tables import Table, as_pandas
from ..learners.tasks import Prediction
from ..numerics.hazards import CHUNK
from ..outcomes.followed import Followed
from ..treatments.base import Contrasts
from .imputations import mean_over_imputations, require_one_grid
from .support import warn_of_unsupported

_CURVES = "survival", "cumulative"
_TYPES = {
    "mean": "",
    "rate": "Count",
    "zero": "Count",
    "survival": "Survival",
    "risk": "Survival",
    "cumulative": "competing or Recurrent",
}


def cate(
    fit: Model,
    new: Table | None = None,
    *,
    scale: str = "response",
    arm: object = None,
    doses: ArrayLike | None = None,
) -> pd.DataFrame:
    """Predict each row's effect: treated minus control, a column per outcome.

    Effects shrink to the average where the data say little. One warning counts the rows that the
    study does not speak for: see `covariate_support`. With an instrument, the effect is that on
    compliers with the row's covariates.

    Parameters
    ----------
    new
        Rows with the fit's covariates. Without it, each row of the fit is predicted by the models
        that never saw it.
    scale
        "response" is the scale of `ate`. "link" gives differences in means, log odds, log rates
        and log hazards.
    arm
        With three or more `Arms`, the label of the one to compare with the reference.
    doses
        With a `Dose`, a low and a high one to compare. By default, the row's slope as in `ate`.

    Examples
    --------
    >>> fit.cate(study.data.head(2)).shape
    (2, 3)
    """
    contrast = one_contrast(fit, arm, doses)
    covariates, index = fit.rows_to_score(new)
    effects = predicted_effects(fit, None if new is None else covariates, contrast, scale)
    warn_of_unsupported(fit, covariates, contrast.weights[0] != 0)
    return described(
        _table(index, dict(zip(fit.names, effects[..., 0], strict=True))), fit, contrast
    )


def one_contrast(fit: Model, arm: object = None, doses: ArrayLike | None = None) -> Contrasts:
    """Return the effect that a user names, who must name one if there are several."""
    contrasts = fit.treatment.compared.chosen(arm, doses)
    if len(contrasts) > 1:
        raise InputError(
            f"The treatment '{fit.treatment.name}' has several arms. Give as `arm` the one to "
            f"compare with the reference: {listing(contrasts.labels['arm'], 20)}."
        )
    return contrasts


def described(table: pd.DataFrame, fit: Model, contrasts: Contrasts) -> pd.DataFrame:
    """Record in a result what it compares."""
    own = {"description": contrasts.description} if contrasts.description else {}
    table.attrs["arms"] = fit.treatment.names | own
    return table


def predicted_effects(
    fit: Model, covariates: Covariates | None, contrasts: Contrasts, scale: str = "response"
) -> Array:
    """Predict effects of shape (outcomes, rows, contrasts). Without rows, for the fit's own."""
    require_choice("scale", scale, ("response", "link"))
    if fit.imputed:
        require_one_grid(fit)
        return np.mean([predicted_effects(f, covariates, contrasts, scale) for f in fit.imputed], 0)
    if not fit.complier_effects:
        return effects_of(fit, _predictions(fit, covariates), contrasts, scale)
    if scale == "link":
        raise InputError("The effect on compliers has no `scale` but that of the response.")
    if covariates is not None:
        return np.array(
            [each.predict(fit.features, covariates)[:, -1:] for each in fit.complier_effects]
        )
    own, folds = fit.trained().sample.covariates, cast(CrossFit, fit).splits[0].folds
    return np.array(
        [own_arm(each.predict(fit.features, own), folds)[:, None] for each in fit.complier_effects]
    )


def effects_of(
    fit: Model, predictions: list[Prediction], contrasts: Contrasts, scale: str = "response"
) -> Array:
    """Turn predictions under each arm into effects."""
    pairs = zip(fit.outcomes, predictions, strict=True)
    means = np.array(
        [each.link if scale == "link" else outcome.mean(each) for outcome, each in pairs]
    )
    return means @ contrasts.weights.T


def predict(
    fit: Model,
    new: Table | None = None,
    *,
    type: str = "mean",
    arm: str | float | None = None,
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
        form: row, outcome, time, survival. For a competing cause or recurrent events, the mean is
        the risk or the number by the horizon, and "cumulative" gives its curves.
    arm
        "treated" or "control", or 1 or 0 unless that labels the other arm. With `Arms` a label, and
        with a `Dose` a dose. By default each row's own treatment, or its value of an instrument.
    times
        When to evaluate curves. By default, 21 times from the origin to the horizon.

    Examples
    --------
    >>> list(fit.predict(study.data.head(2), type="zero", arm="treated"))
    ['y2']
    """
    require_choice("type", type, _TYPES)
    if not any(type in outcome.prediction_types for outcome in fit.outcomes):
        raise InputError(f"type='{type}' needs a {_TYPES[type]} outcome; there is none.")
    if times is not None and type not in _CURVES:
        raise InputError("`times` goes with type='survival' or type='cumulative'.")
    new = as_pandas(new)
    covariates, index = fit.rows_to_score(new)
    if arm is not None and fit.complier_effects:
        raise InputError(
            "With an instrument, outcomes under a set `arm` are known only for compliers: see "
            "arm_means() and cate(). Without it, predict() gives those under each row's offer."
        )
    if new is not None or arm is not None:
        needed = _arms(fit, new, arm, len(index))[:, None] == np.arange(fit.treatment.coding.arms)
        warn_of_unsupported(fit, covariates, needed)
    return _predicted(fit, new, None if new is None else covariates, index, type, arm, times)


def _arms(fit: Model, new: pd.DataFrame | None, arm: object, count: int) -> Array:
    if arm is not None:
        return np.full(count, fit.treatment.position(arm))
    return fit.trained().sample.assigned if new is None else fit.treatment.read(new)


@mean_over_imputations
def _predicted(
    fit: Model,
    new: pd.DataFrame | None,
    covariates: Covariates | None,
    index: pd.Index,
    type: str,
    arm: object,
    times: ArrayLike | None,
) -> pd.DataFrame:
    assigned, predictions = _arms(fit, new, arm, len(index)), _predictions(fit, covariates)
    if type in _CURVES:
        return _curves(fit, type, index, predictions, assigned, times)
    columns = {}
    for k, outcome in enumerate(fit.outcomes):
        if type in outcome.prediction_types:
            rows = fit.trained().sample.observed[k] if new is None else new
            columns[outcome.name] = own_arm(outcome.predict(type, predictions[k], rows), assigned)
    return _table(index, columns)


def _predictions(fit: Model, covariates: Covariates | None) -> list[Prediction]:
    return (
        fit.trained().training_predictions() if covariates is None else fit.predictions(covariates)
    )


def _table(index: pd.Index, columns: dict[str, Array]) -> pd.DataFrame:
    return pd.DataFrame({name: finite(name, values) for name, values in columns.items()}, index)


def finite(name: str, values: Array) -> Array:
    """Return an outcome's predictions, unless some are not finite."""
    if not np.isfinite(values).all():
        raise FitError(f"Predictions of '{name}' are not finite. Look for extreme covariates.")
    return values


def _curves(
    fit: Model,
    type: str,
    index: pd.Index,
    predictions: list[Prediction],
    assigned: Array,
    times: ArrayLike | None,
) -> pd.DataFrame:
    tables = []
    for outcome, prediction in zip(fit.outcomes, predictions, strict=True):
        if isinstance(outcome, Followed) and type in outcome.prediction_types:
            default = np.linspace(*outcome.span, 21)
            at = default if times is None else numbers(pd.Series(np.ravel(times), name="times"))
            survival = [
                own_arm(outcome.curves(prediction.take(rows), at), assigned[rows]).ravel()
                for rows in chunks(len(assigned), CHUNK)
            ]
            long = {
                "row": index.to_flat_index().repeat(len(at)),
                "outcome": outcome.name,
                "time": np.tile(at, len(assigned)),
                type: finite(outcome.name, np.concatenate(survival)),
            }
            tables.append(pd.DataFrame(long))
    return pd.concat(tables, ignore_index=True)
