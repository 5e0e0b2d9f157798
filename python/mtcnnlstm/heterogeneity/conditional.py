"""Intervals for conditional average effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..core.arrays import Array
from ..core.errors import FitError, require_level
from ..crossfit.anchoring import JACKKNIFE
from ..crossfit.models import Model
from ..data.covariates import Covariates
from ..data.tables import Table
from ..effects.individual import described, predicted_effects
from ..effects.support import warn_of_unsupported
from ..inference.rubin import barnard_rubin, between_share
from ..learners.tasks import Prediction
from ..treatments.base import Contrasts


def cate_interval(
    fit: Model,
    new: Table | None = None,
    *,
    arm: object = None,
    doses: ArrayLike | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Give an interval for the mean effect among people with each row's covariates.

    It is not an interval for one person's own effect, which no study can observe. The estimate is
    that of `cate`, and `std_error` allows for its bias as well as its variance. Coverage is aimed
    at on average over people like those in the study: it is lower where the true effect jumps or
    varies in ways that the data cannot detect, and nothing is promised for unsupported rows.

    Parameters
    ----------
    new
        Rows with the fit's covariates. Without it, the fit's own rows, from held-out models.
    arm, doses
        As in `cate`. Without an `arm`, each of the `Arms` is compared with the reference.
    level
        The confidence level.

    Returns
    -------
    Long form: row, outcome, estimate, std_error, conf_low, conf_high; with `Arms`, also `arm` and
    `reference`.

    Examples
    --------
    >>> list(fit.cate_interval(study.data.head(2))["row"])
    [0, 1, 0, 1, 0, 1]
    """
    require_level(level)
    contrasts, (covariates, index) = (
        fit.treatment.compared.chosen(arm, doses),
        fit.rows_to_score(new),
    )
    effects, tables = predicted_effects(fit, None if new is None else covariates, contrasts), []
    warn_of_unsupported(fit, covariates, contrasts.weights.any(axis=0))
    if not np.isfinite(effects).all():
        raise FitError("Predicted effects are not finite. Look for extreme covariates.")
    # A slope's size has no bound.
    bound = np.inf if fit.treatment.coding.ordered and doses is None else 1
    for k, by_contrast in enumerate(_errors(fit, covariates, contrasts, new is None, level)):
        largest = bound * fit.anchors[k].largest
        for j, (error, below, above) in enumerate(by_contrast):
            long = {
                "row": index.to_flat_index(),
                "outcome": fit.names[k],
                **{name: contrasts.labels[name][j] for name in contrasts.labels},
                "estimate": (estimate := effects[k, :, j]),
                "std_error": error,
                "conf_low": np.maximum(estimate - below, -largest),
                "conf_high": np.minimum(estimate + above, largest),
            }
            tables.append(pd.DataFrame(long))
    return described(pd.concat(tables, ignore_index=True), fit, contrasts)


def _errors(
    fit: Model, covariates: Covariates, contrasts: Contrasts, held_out: bool, level: float
) -> Array:
    """Return standard errors and the distances to both limits: (outcomes, contrasts, 3, rows)."""
    if not len(covariates):
        return np.empty((len(fit.outcomes), len(contrasts), 3, 0))
    if fit.imputed:
        return _pooled_errors(fit, covariates, contrasts, held_out, level)
    if fit.complier_effects:
        parts = (
            each.errors(each.predict(fit.features, covariates), level)
            for each in fit.complier_effects
        )
        return np.array([np.vstack(each)[None] for each in parts])
    some = fit.in_chunks(
        lambda part: _variances(fit, part, contrasts.weights, held_out), covariates
    )
    errors = np.sqrt(np.dstack(some))
    critical = stdtrit([anchor.df for anchor in fit.anchors], (1 + level) / 2)
    return np.stack([errors, *[critical[:, None, None] * errors] * 2], axis=2)


def _pooled_errors(
    fit: Model, covariates: Covariates, contrasts: Contrasts, held_out: bool, level: float
) -> Array:
    """Apply Rubin's rules to each row's effect."""
    errors, effects = [], []
    for each in fit.imputed:
        own = each.sample.covariates if held_out else covariates
        errors.append(_errors(each, own, contrasts, held_out, level))
        effects.append(predicted_effects(each, None if held_out else own, contrasts).swapaxes(1, 2))
    within, count = np.sqrt(np.mean(np.square(errors), axis=0)), len(errors)
    between = (1 + 1 / count) * np.var(effects, axis=0, ddof=1)[:, :, None]
    share = between_share(between, between + within[:, :, :1] ** 2)
    df = np.array([anchor.df for anchor in fit.anchors])[:, None, None, None]
    tail = (1 + level) / 2
    wider = stdtrit(barnard_rubin(share, count - 1, df), tail) / stdtrit(df, tail)
    return within / np.sqrt(1 - share) * np.where(np.arange(3)[:, None] > 0, wider, 1)


def _variances(fit: Model, covariates: Covariates, contrasts: Array, held_out: bool) -> Array:
    """Return the effects' mean squared errors, of shape (outcomes, contrasts, rows)."""
    overall, members = fit.all_predictions(covariates, aligned=True)
    variances, log_odds = [], fit.preference(covariates)
    for outcome, anchor, own, each in zip(fit.outcomes, fit.anchors, overall, members, strict=True):
        links = each.link + anchor.shift
        flat = Prediction.merged(
            lambda one: one[0].reshape(-1, *one[0].shape[3:]), [replace(each, link=links)]
        )
        means = outcome.mean(replace(flat, calibration=own.calibration))
        replicates, folds = links.shape[:2]
        spread = (means.reshape(links.shape) @ contrasts.T).var(axis=1).mean(axis=0).T
        # A row of the fit is predicted by one fold's network in each replicate, not by their mean.
        multiple = JACKKNIFE * (folds - 1) + held_out / replicates
        variances.append(
            multiple * spread + anchor.shared_variance(outcome, own, log_odds, contrasts)
        )
    return np.array(variances)
