"""Sensitivity to unmeasured confounding."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, listing, require_choice, require_level
from ..core.progress import Progress, part_of, reporting
from ..crossfit.models import joined
from ..crossfit.state import CrossFit
from ..data.covariates import Covariates
from ..effects.options import Names, PairedMeasure, as_names, as_numbers, paired_measures, tabulated
from .bounds import BiasScale
from .e_values import e_values


def confounding_sensitivity(
    fit: CrossFit,
    benchmark: Names | Mapping[str, Names] = None,
    *,
    outcome_share: ArrayLike = (0.01, 0.03, 0.1),
    treatment_share: ArrayLike | None = None,
    target: str = "all",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    level: float = 0.95,
    progress: Progress = True,
) -> pd.DataFrame:
    """Bound each average effect, allowing for a confounder that was not measured.

    Parameters
    ----------
    benchmark
        Covariates. Each adds a row for a confounder as strong as it is, which takes one refit
        without it. A mapping from labels to sets of covariates leaves out each set together.
    outcome_share
        The shares of the outcome's residual variance that the confounder explains, a row each.
    treatment_share
        The matching shares of the variance of the inverse probability weights. By default, equal.
    target
        "all", or with two arms "treated" or "control".
    estimand, horizon, outcomes, level, progress
        As in `ate`.

    Returns
    -------
    `bound_low` and `bound_high` are the most that such a confounder could move the estimate, and
    `conf_low` and `conf_high` add sampling error. `robustness` is the share, equal on both sides,
    at which a bound reaches zero, and `robustness_interval` that at which the interval does.
    The columns `e_value`, `e_value_interval` and `e_value_basis` are those of `e_values`.

    Examples
    --------
    >>> table = fit.confounding_sensitivity(outcome_share=0.03, outcomes="y1")
    >>> bool(table["conf_low"].iloc[0] > 0)
    True
    """
    require_choice("target", target, [each for each in fit.treatment.targets if each != "overlap"])
    require_level(level)
    asked = paired_measures(fit, outcomes, estimand, horizon)
    ys = as_numbers("outcome_share", outcome_share)
    ds = ys if treatment_share is None else as_numbers("treatment_share", treatment_share)
    if len(ys) != len(ds) and min(len(ys), len(ds)) > 1:
        raise InputError("Give as many values of `treatment_share` as of `outcome_share`, or one.")
    given = np.column_stack(np.broadcast_arrays(ys, ds))
    if not np.all((given >= 0) & (given < 1)):
        raise InputError("`outcome_share` and `treatment_share` must be at least 0 and below 1.")
    shorter = _refits(fit, benchmark, progress)

    def scale(model: CrossFit, measure: PairedMeasure) -> BiasScale:
        if model.imputed:
            return BiasScale.pooled([scale(each, measure) for each in model.imputed])
        effects = [measure.effect(each, target) for each in model.replicates]
        scores, sample = list(map(measure.scores, model.replicates)), model.sample
        return BiasScale.of(effects, scores, sample.weights, sample.clusters, target)

    def table(measure: PairedMeasure) -> pd.DataFrame:
        full = scale(fit, measure)
        shares = np.array([*given, *(full.gain_over(scale(s, measure)) for s in shorter.values())])
        names = [f"{y * 100:.3g}% and {d * 100:.3g}%" for y, d in given]
        names += [f"as strong as {name}" for name in shorter]
        return pd.DataFrame({"confounder": names}).join(
            full.bounds(shares[:, 0], shares[:, 1], level)
        )

    bounds = tabulated(asked, table, target)
    beside = e_values(
        fit, target=target, estimand=estimand, horizon=horizon, outcomes=outcomes, level=level
    )
    beside = beside.loc[beside.index.repeat(len(bounds) // len(beside))].set_axis(bounds.index)
    return bounds.join(beside[["e_value", "e_value_interval"]]).assign(
        e_value_basis=beside["basis"]
    )


def _refits(
    fit: CrossFit, benchmark: Names | Mapping[str, Names], progress: Progress
) -> dict[str, CrossFit]:
    """The fit's own seed gives the same folds, so that the covariates alone make the difference."""

    if not isinstance(benchmark, Mapping):
        benchmark = {name: name for name in as_names("benchmark", benchmark)}
    left_out = {name: as_names("benchmark", left) for name, left in benchmark.items()}
    samples = [
        (name, each, replace(each.sample, covariates=_without(each.sample.covariates, left)))
        for name, left in left_out.items()
        for each in fit.imputations
    ]
    refits: dict[str, list[CrossFit]] = {name: [] for name in left_out}
    with reporting(progress, "Refitting") as report:
        for number, (name, each, sample) in enumerate(samples):
            refits[name].append(
                each.refitted(sample, fit.seed, part_of(report, number, len(samples)))
            )
    return {name: joined(own) for name, own in refits.items()}


def _without(covariates: Covariates, names: Sequence[str]) -> Covariates:
    known = [item.name for item in covariates.columns]
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"`benchmark` names {listing(unknown)}, but the covariates are {listing(known, 20)}."
        )
    if not (kept := set(known) - set(names)):
        raise InputError("A `benchmark` must leave at least one covariate in the model.")
    return covariates.only(kept)
