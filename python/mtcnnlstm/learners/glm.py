"""A linear, logistic, Poisson or Cox regression, by the likelihood."""

import numpy as np

from ..core.arrays import Array
from ..data.observed import Values
from ..numerics.ridge import FREE, Block, Terms
from .likelihoods import Likelihood

_LONGEST_STEP, _MOST_STEPS = 3.0, 100
# Penalties stop adapting after this many steps, or separated classes would drive them to zero.
_ADAPTIVE_STEPS = 8
# Newton's matrix is kept while its weights and penalties stay within this many tolerances.
_STALE_WEIGHTS, _STALE_PENALTIES = 30, 5


def glm(
    likelihood: Likelihood, observed: Values, design: Array, weights: Array, ridge: float = FREE
) -> Array:
    """Return the coefficients under one fixed ridge penalty. The design must span a constant."""
    terms = Terms([Block(design, ridge)])
    return penalised_glm(likelihood, observed, terms, design, weights, tolerance=1e-4)


def penalised_glm(
    likelihood: Likelihood,
    observed: Values,
    terms: Terms,
    design: Array,
    weights: Array,
    *,
    offset: Array | None = None,
    tolerance: float = 0.01,
) -> Array:
    """Return the coefficients, by Newton steps that learn the penalties on the way.

    `design` is the matrix of `terms`, and must span a constant, towards which the fit is shrunk.
    One routine serves every type with weights, which the Cox models of statsmodels lack.
    """
    used = observed.present & (weights > 0)
    observed, design, weights = observed.take(used), design[used], weights[used]
    labels, penalties = likelihood.labels(observed), terms.penalties
    gram, kept = _gram(design, weights), np.ones(len(weights))
    solver = terms.solver(gram, penalties)
    start = (labels.shift + labels.start) * solver.solve(weights @ design) * (offset is None)
    link = design @ start + (0 if offset is None else offset[used])
    change, squares, solution = np.zeros(len(start)), gram, np.zeros(len(start))
    for number in range(_MOST_STEPS):
        gradient, hessian = likelihood.glm_derivatives(observed, link, weights)
        if stale := _moved(hessian, kept, _STALE_WEIGHTS * tolerance):
            gram = _gram(design, weights * hessian) if np.ptp(hessian) else hessian[0] * squares
            kept = hessian
        score = (weights * gradient) @ design
        if 0 < number < _ADAPTIVE_STEPS:
            residual_share = max(1 - solver.df / len(link), 0.1)
            pearson = (weights @ gradient**2) / (weights @ hessian) / residual_share
            dispersion = max(pearson, 1e-12 * labels.scale**2) if likelihood.dispersed else 1
            updated = terms.updated_penalties(penalties, solver, solution, dispersion)
            if stale := stale or _moved(updated, penalties, _STALE_PENALTIES * tolerance):
                penalties = updated
        if stale:
            solver = terms.solver(gram, penalties)
        step = solver.solve(score - solver.ridge * change)
        solution = change + step
        moved = design @ step
        length = np.abs(moved).max() / labels.scale
        taken = _LONGEST_STEP / max(length, _LONGEST_STEP)
        change, link = change + taken * step, link + taken * moved
        if number and length < tolerance:
            break
    return start + change


def _moved(now: Array, before: Array, share: float) -> bool:
    return bool(np.any(np.abs(now - before) > share * before))


def _gram(design: Array, weights: Array) -> Array:
    weighted = design * np.sqrt(weights)[:, None]
    return weighted.T @ weighted
