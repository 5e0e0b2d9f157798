"""Bootstrap covariances: of the scores as they are, or of the whole fit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import FitError, InputError, checked_count, require_choice, warn
from ..progress import Progress, reporting
from ..state import CrossFit
from .comparison import Comparison
from .influence import Estimates, totals
from .question import Question

DRAWS = {"scores": 1000, "refit": 100}
# Gives the arm means of a resample, from the numbers of the rows or clusters that were drawn.
Resampled = Callable[[Array], Array]


def bootstrapped(
    fit: CrossFit,
    comparison: Comparison,
    kind: str,
    draws: int | None,
    seed: int | None,
    progress: Progress,
) -> Estimates:
    """Keep the estimates, and replace their covariance by that over resamples."""
    from ..fitting import checked_seed

    require_choice("bootstrap", kind, DRAWS)
    draws = checked_count("draws", DRAWS[kind] if draws is None else draws, 2)
    rng = np.random.default_rng([checked_seed(fit.seed if seed is None else seed), 1])
    sample = fit.sample
    units = sample.units
    counted = np.flatnonzero(np.bincount(units, sample.weights) > 0)
    resampled = (_of_scores if kind == "scores" else _of_refits)(fit, comparison.question, rng)
    values, cause = [], "a group was empty or a ratio had no meaning."
    with reporting(progress, "Bootstrap") as report:
        for draw in range(draws):
            try:
                value = comparison.values(resampled(rng.choice(counted, len(counted))))
            except (InputError, FitError) as error:
                value, cause = None, str(error)
            if value is not None:
                values.append(value)
            report((draw + 1) / draws)
    if failed := draws - len(values):
        fault = f"{failed} of {draws} resamples gave no estimate"
        if len(values) < max(draws / 2, 2):
            raise InputError(f"{fault}, so leave out `bootstrap`. In the last: {cause}")
        warn(f"{fault}, so the standard error may be too small. In the last: {cause}")
    # Resampling G clusters understates the variance by (G - 1) / G.
    covariance = np.atleast_2d(np.cov(values, rowvar=False)) * len(counted) / (len(counted) - 1)
    df = 1 / (1 / comparison.estimates.df + 1 / (len(values) - 1))
    return Estimates(comparison.estimates.value, covariance, df)


def _of_scores(fit: CrossFit, question: Question, rng: np.random.Generator) -> Resampled:
    """Each resample takes one split at random, which brings in the spread between splits."""
    sample = fit.sample
    members = question.groups.rows if question.groups else [np.arange(len(sample))]
    units = sample.units
    compact = [np.unique(units[rows], return_inverse=True) for rows in members]
    splits = []
    for moments in question.moments(fit):
        both = sample.weights[:, None] * np.column_stack([moments.denominator, moments.numerator])
        pairs = zip(members, compact, strict=True)
        splits.append([(present, totals(both[rows], codes)) for rows, (present, codes) in pairs])

    def resampled(drawn: Array) -> Array:
        counts = np.bincount(drawn, minlength=len(sample)).astype(float)
        split = splits[rng.integers(len(splits))]
        sums = np.array([counts[present] @ parts for present, parts in split])
        return sums[:, 1:] / np.where(sums[:, :1] > 0, sums[:, :1], np.nan)

    return resampled


def _of_refits(fit: CrossFit, question: Question, rng: np.random.Generator) -> Resampled:
    from ..fitting import fit_sample

    sample = fit.sample
    units = sample.units

    def resampled(drawn: Array) -> Array:
        rows = np.repeat(np.arange(len(sample)), np.bincount(drawn, minlength=len(sample))[units])
        # Copies of a row form a cluster, or a model would be scored on a row that it trained on.
        resample = replace(sample, clusters=units).take(rows)
        groups = question.groups and replace(question.groups, codes=question.groups.codes[rows])
        if groups and not all(np.ptp(resample.treated[at]) if len(at) else 0 for at in groups.rows):
            raise InputError(f"A group of '{groups.name}' had no row in one arm.")
        refit = fit_sample(resample, fit.outcomes, fit.model, fit.control, int(rng.integers(2**31)))
        return replace(question, groups=groups).arm_means(refit).value

    return resampled
