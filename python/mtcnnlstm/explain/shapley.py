"""SHAP values of predicted effects, by the user's own covariates."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.errors import FitError, InputError, checked_count, require_choice
from ..core.progress import Progress, reporting
from ..crossfit.models import Trained
from ..data.covariates import Covariate, Covariates
from ..data.tables import Table, as_pandas
from ..effects.imputations import mean_over_imputations
from ..effects.individual import described, one_contrast, predicted_effects
from .games import SETS_PER_PLAYER, shapley


@mean_over_imputations
def shap_values(
    fit: Trained,
    new: Table | None = None,
    *,
    scale: str = "response",
    arm: object = None,
    doses: ArrayLike | None = None,
    rows: int = 100,
    background: int = 50,
    coalitions: int | None = None,
    seed: int | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Split each row's predicted effects among its covariates.

    For a row and an outcome, `baseline` plus the sum of `shap` is the `effect` that `cate(new)`
    gives. The values describe the model: they are not effects of the covariates. This needs the
    package shap.

    Parameters
    ----------
    new
        The rows to explain. Without it, some rows of the fit are explained as if they were new.
    scale, arm, doses
        As in `cate`.
    rows
        The most rows of the fit to draw, without `new`.
    background
        How many rows of the fit to compare with. `baseline` is their mean effect.
    coalitions
        The most sets of covariates to evaluate on the whole background. With p covariates, 2**p is
        exact, and is the default for up to 5. With more, the default takes 2p sets for each
        row of the background, along a random order of the covariates and its reverse.
    seed
        By default, the fit's.
    progress
        As in `fit_mtcnnlstm`.

    Returns
    -------
    A row for each row, outcome and covariate, with the columns row, outcome, covariate, value,
    label, shap, baseline and effect. `value` is the covariate as a number (a history's mean, a
    date's days since 1970), and `label` is the covariate as text.

    Examples
    --------
    >>> values = fit.shap_values(study.data.head(2), background=5)
    >>> values.shape
    (36, 8)
    """
    require_choice("scale", scale, ("response", "link"))
    if not fit.sample.covariates.columns:
        raise InputError("The fit has no covariates to explain its effects by. Fit it with some.")
    new, contrast = as_pandas(new), one_contrast(fit, arm, doses)
    rng = np.random.default_rng(fit.seed if seed is None else checked_count("seed", seed, 0))
    training, weights = fit.sample.covariates, fit.sample.weights
    reference, shares = _background(weights, checked_count("background", background), rng)
    game_seed = int(rng.integers(2**31))
    if new is None:
        chosen = np.sort(rng.permutation(np.flatnonzero(weights))[: checked_count("rows", rows)])
        explained, index = training.take(chosen), fit.index[chosen]
    else:
        explained, index = training.read(new), new.index
    if len(explained) == 0:
        raise InputError("There are no rows to explain. Give at least one.")

    def effects(values: Array) -> Array:
        predicted = predicted_effects(fit, replace(training, values=values), contrast, scale)[
            ..., 0
        ].T
        if not np.isfinite(predicted).all():
            raise FitError("Predicted effects are not finite. Look for extreme covariates.")
        return predicted

    widths = [span.stop - span.start for _, span in training.spans()]
    with reporting(progress, "Explaining") as report:
        values, baseline = shapley(
            effects,
            explained.values,
            training.values[reference],
            shares,
            np.repeat(np.arange(len(widths)), widths),
            _checked_sets(coalitions, len(widths)),
            game_seed,
            report,
        )
    table = _table(fit.names, explained, index, values, baseline, effects(explained.values))
    return described(table, fit, contrast)


def _checked_sets(coalitions: int | None, players: int) -> int | None:
    least = min(SETS_PER_PLAYER * players, 2**players - 2)
    return None if coalitions is None else checked_count("coalitions", coalitions, least)


def _background(weights: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Choose rows that stand for the weighted sample, and the share of each."""
    if size >= len(weights):
        return np.arange(len(weights)), weights / weights.sum()
    drawn = rng.choice(len(weights), size, p=weights / weights.sum())
    chosen, counts = np.unique(drawn, return_counts=True)
    return chosen, counts / size


def _table(
    outcomes: list[str],
    explained: Covariates,
    index: pd.Index,
    values: Array,
    baseline: Array,
    effects: Array,
) -> pd.DataFrame:
    row, outcome, player = np.indices(values.shape).reshape(3, -1)
    shown = [_shown(item, explained.values[:, span]) for item, span in explained.spans()]
    numbers, labels = (np.array(part) for part in zip(*shown, strict=True))
    table = pd.DataFrame(
        {
            "row": index.to_flat_index()[row],
            "outcome": np.array(outcomes)[outcome],
            "covariate": np.array([item.name for item in explained.columns])[player],
            "value": numbers[player, row],
            "label": labels[player, row],
            "shap": values.ravel(),
            "baseline": baseline[outcome],
            "effect": effects[row, outcome],
        }
    )
    table.attrs["levels"] = {
        item.name: item.shown_levels for item in explained.columns if item.levels
    }
    return table


def _shown(item: Covariate, values: Array) -> tuple[Array, list[str]]:
    """Return a covariate as numbers, which a category has none of, and as text."""
    numbers = pd.DataFrame(values).mean(axis=1).to_numpy()
    prefix = "mean " * (item.kind == "history")
    labels = [prefix * (not np.isnan(number)) + item.shown(number, 4) for number in numbers]
    return np.full(len(numbers), np.nan) if item.kind == "category" else numbers, labels
