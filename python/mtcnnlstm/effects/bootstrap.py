"""Bootstrap covariances: of the scores as they are, or of the whole fit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.control import checked_seed
from ..core.errors import FitError, InputError, checked_count, require_choice, warn
from ..core.progress import Progress, reporting
from ..crossfit.state import CrossFit
from ..inference.estimates import Estimates, totals
from ..scores.table import side_by_side
from .answer import Answer
from .comparison import Comparison, compared_means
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
    require_choice("bootstrap", kind, DRAWS)
    if comparison.question.compliers:
        raise InputError(
            "A bootstrap of the effect on compliers fails where the instrument is weak. Leave out "
            "`bootstrap`: the interval is Anderson and Rubin's."
        )
    draws = checked_count("draws", DRAWS[kind] if draws is None else draws, 2)
    rng = np.random.default_rng([checked_seed(fit.seed if seed is None else seed), 1])
    sample = fit.sample
    units = sample.units
    counted = np.flatnonzero(np.bincount(units, sample.weights) > 0)
    if kind == "scores":
        resampled = _of_scores(comparison.answer, rng)
    else:
        resampled = _of_refits(fit, comparison.question, rng)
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
    covariance = np.atleast_2d(np.cov(values, rowvar=False))
    if kind == "refit":  # Resampling G clusters understates the variance by (G - 1) / G.
        covariance *= len(counted) / (len(counted) - 1)
    df = 1 / (1 / comparison.estimates.df + 1 / (len(values) - 1))
    return Estimates(comparison.estimates.value, covariance, df)


def _of_scores(answer: Answer, rng: np.random.Generator) -> Resampled:
    """Each resample takes one split at random, which brings in the spread between splits."""
    shortfall = np.diag(answer.of_means("shortfall"))
    splits = [
        (each.value, totals(each.rows, answer.clusters), each.imbalance + shortfall)
        for each in map(side_by_side, answer.tables)
    ]
    roots = [np.linalg.eigh(further) for _, _, further in splits]

    def resampled(drawn: Array) -> Array:
        number = rng.integers(len(splits))
        (value, parts, _), (sizes, axes) = splits[number], roots[number]
        # No resample of rows shows what stays unbalanced, so that part is drawn.
        further = axes @ (np.sqrt(np.maximum(sizes, 0)) * rng.normal(size=len(sizes)))
        return value + (np.bincount(drawn, minlength=len(parts)) - 1) @ parts + further

    return resampled


def _of_refits(fit: CrossFit, question: Question, rng: np.random.Generator) -> Resampled:
    if question.sample:
        raise InputError('A refit resamples the population: leave out `sample`, or use "scores".')
    sample = fit.sample
    units = sample.units

    def resampled(drawn: Array) -> Array:
        rows = np.repeat(np.arange(len(sample)), np.bincount(drawn, minlength=len(sample))[units])
        # Copies of a row form a cluster, or a model would be scored on a row that it trained on.
        resample = replace(sample, clusters=units, roles={}).take(rows)
        treatment = sample.treatment.resampled(resample.assigned, resample.weights)
        resample = replace(resample, treatment=treatment)
        groups = question.groups and replace(question.groups, codes=question.groups.codes[rows])
        strata, count = treatment.strata(resample.assigned), len(treatment.stratum_names)
        if groups and any(len(np.unique(strata[at])) < count for at in groups.rows):
            raise InputError(f"A group of '{groups.name}' had no row in one arm.")
        refit = fit.refitted(resample, int(rng.integers(2**31)))
        return compared_means(refit, replace(question, groups=groups)).estimates.value

    return resampled
