"""Inverse probability weighting and regression adjustment, on main-effects models.

Their standard errors come from a bootstrap of rows, or clusters, that refits every model. They
measure noise, and not the bias of a wrong model.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, chunks
from ..core.control import thread_count
from ..core.errors import rows
from ..core.threads import one_blas_thread
from ..data.observed import Values
from ..learners.glm import glm
from ..learners.likelihoods import Bernoulli
from ..learners.tasks import Prediction
from ..scores.aipw import clipped
from ..study.sample import Sample
from .problem import MethodResult, MethodResults, Problem

REPLICATES = 200


def ipw(problem: Problem) -> MethodResults:
    """Compare the arms' means, or Kaplan-Meier areas, under normalised logistic weights."""
    sample, x = problem.sample, _with_intercept(problem)
    if refusal := _too_wide(problem, x):
        return refusal
    by_arm = np.hstack(_by_arm(x, sample.assigned))

    def propensity(weights: Array) -> Array:
        return _logistic(x, sample.assigned, weights)

    def effects(weights: Array) -> list[float]:
        chance = (
            clipped(propensity(weights)) if sample.propensity is None else sample.propensity[:, 1]
        )
        balanced = weights / np.where(sample.assigned == 1, chance, 1 - chance)
        differences = []
        for outcome, observed in zip(problem.outcomes, sample.observed, strict=True):
            known, each = observed.present, balanced
            if not known.all():
                each = balanced / clipped(_logistic(by_arm, known, weights), above=False)
            arms = [known & (sample.assigned == side) for side in (0, 1)]
            control, treated = (outcome.crude(observed.take(arm), each[arm]) for arm in arms)
            differences.append(treated - control)
        return differences

    raw = propensity(sample.weights)
    moved = int(np.sum(raw != clipped(raw))) if sample.propensity is None else 0
    results = {}
    for outcome, estimate in zip(problem.outcomes, _bootstrap(effects, problem), strict=True):
        notes = [f"The propensity of {rows(moved)} was clipped."] * bool(moved)
        if outcome.estimands[0].horizon is not None:
            notes.append("Assumes that censoring does not depend on the covariates.")
        results[outcome.name, "response"] = replace(estimate, note=" ".join(notes))
    return results


def regression(problem: Problem) -> MethodResults:
    """Average the effects of a linear, logistic, Poisson or Cox model with slopes by arm."""
    sample, x = problem.sample, _with_intercept(problem)
    if refusal := _too_wide(problem, x):
        return refusal
    design = np.hstack(_by_arm(x, sample.assigned))

    def individual(weights: Array) -> dict[tuple[str, str], Array]:
        cates = {}
        for outcome, observed in zip(problem.outcomes, sample.observed, strict=True):
            prediction = Prediction(
                x @ glm(outcome.likelihood, observed, design, weights).reshape(2, -1).T
            )
            if outcome.likelihood.free_origin:
                baseline = outcome.calibrate(observed, replace(sample, weights=weights), prediction)
                prediction = replace(prediction, calibration=baseline)
            cates[outcome.name, "response"] = np.diff(outcome.mean(prediction))[:, 0]
            cates[outcome.name, "link"] = np.diff(prediction.link)[:, 0]
        return cates

    def effects(weights: Array) -> list[float]:
        return [np.average(cate, weights=weights) for cate in individual(weights).values()]

    pairs = zip(individual(sample.weights).items(), _bootstrap(effects, problem), strict=True)
    return {key: replace(estimate, cate=cate) for (key, cate), estimate in pairs}


def _logistic(design: Array, flags: Array, weights: Array) -> Array:
    return expit(design @ glm(Bernoulli(), Values(flags * 1.0), design, weights))


def _with_intercept(problem: Problem) -> Array:
    return np.column_stack([np.ones(len(problem.sample)), problem.columns()])


def _by_arm(x: Array, treated: Array) -> list[Array]:
    return [x * (treated == side)[:, None] for side in (0, 1)]


def _too_wide(problem: Problem, x: Array) -> MethodResults:
    sample = problem.sample
    fewest = min(
        np.bincount(sample.assigned[observed.present & (sample.weights > 0)]).min()
        for observed in sample.observed
    )
    if 2 * x.shape[1] <= fewest:
        return {}
    note = f"Cannot fit {x.shape[1]} coefficients to an arm of {rows(int(fewest))}."
    return {(outcome.name, "response"): MethodResult(note=note) for outcome in problem.outcomes}


def _bootstrap(effects: Callable[[Array], list[float]], problem: Problem) -> list[MethodResult]:
    rng, sample = np.random.default_rng(problem.seed), problem.sample
    # Threads repay their overhead only on large arrays.
    threads = thread_count(problem.control) if len(sample) > 5000 else 1
    again: list[list[float]] = []
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        for part in chunks(REPLICATES, 20):
            again += pool.map(effects, [_resampled(sample, rng) for _ in range(REPLICATES)[part]])
    errors = np.std(again, axis=0, ddof=1)
    return [
        MethodResult(float(estimate), float(error), interval="bootstrap with refits")
        for estimate, error in zip(effects(sample.weights), errors, strict=True)
    ]


def _resampled(sample: Sample, rng: np.random.Generator) -> Array:
    """Draw the weights of a resample in which both arms have every outcome."""
    units = sample.units
    count = units.max() + 1
    while True:
        weights = sample.weights * np.bincount(rng.integers(count, size=count), None, count)[units]
        totals = [np.bincount(sample.assigned, weights * each.present) for each in sample.observed]
        if np.all(totals):
            return weights
