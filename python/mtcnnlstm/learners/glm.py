"""A linear, logistic, Poisson or Cox regression, by the likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.arrays import Array
from ..core.threads import in_parts
from ..data.observed import Values
from ..numerics.ridge import FREE, Block, Terms
from .likelihoods import Likelihood

_LONGEST_STEP, _MOST_STEPS, _TOLERANCE = 3.0, 100, 0.01
# Penalties stop adapting after this many steps, or separated classes would drive them to zero.
_ADAPTIVE_STEPS = 8
# Newton's matrix is kept while its weights and penalties stay within this many tolerances.
_STALE_WEIGHTS, _STALE_PENALTIES = 30, 5
# Steps converge with a matrix whose weights are within this share, though more slowly.
_CONVERGENT = 0.9
# With more coefficients than this, learning the penalties is most of the work of a fit.
_WIDE = 300


@dataclass(frozen=True)
class Solution:
    """The coefficients of a constant link, the `change` from them, and its penalties."""

    start: Array
    change: Array
    penalties: Array

    @property
    def coefficients(self) -> Array:
        """Those of the fit."""
        return self.start + self.change


def glm(
    likelihood: Likelihood, observed: Values, design: Array, weights: Array, ridge: float = FREE
) -> Array:
    """Return the coefficients under one fixed ridge penalty. The design must span a constant."""
    terms = Terms([Block(design, ridge)])
    return penalised_glm(likelihood, observed, terms, design, weights, tolerance=1e-4).coefficients


def fold_glms(
    likelihood: Likelihood,
    observed: Values,
    terms: Terms,
    design: Array,
    weights: Array,
    trains: Sequence[Array],
) -> Array:
    """Return a `penalised_glm` for each mask of rows in `trains`, and last one for all rows.

    Those of a wide design all have the penalties of the last.
    """
    solved = partial(penalised_glm, likelihood, observed, terms, design)
    whole = solved(weights)
    like = whole if design.shape[1] > _WIDE else None
    folds = in_parts(lambda rows: solved(weights * rows, like=like), trains)
    return np.array([each.coefficients for each in (*folds, whole)])


def penalised_glm(
    likelihood: Likelihood,
    observed: Values,
    terms: Terms,
    design: Array,
    weights: Array,
    *,
    offset: Array | None = None,
    tolerance: float = _TOLERANCE,
    like: Solution | None = None,
) -> Solution:
    """Fit it by Newton steps that learn the penalties, or set out from `like` and keep its own.

    `design` is the matrix of `terms`, and must span a constant, towards which the fit is shrunk.
    One routine serves every type with weights, which the Cox models of statsmodels lack.
    """
    used = observed.present & (weights > 0)
    observed, design, weights = observed.take(used), design[used], weights[used]
    labels, kept = likelihood.labels(observed), np.ones(len(weights))
    if like is None:
        squares = gram = _gram(design, weights)
        solver = terms.solver(gram, penalties := terms.penalties)
        start = (labels.shift + labels.start) * solver.solve(weights @ design) * (offset is None)
        change, drift, adaptive = np.zeros(len(start)), _STALE_WEIGHTS * tolerance, _ADAPTIVE_STEPS
    else:
        start, change, penalties = like.start, like.change, like.penalties
        kept, drift, adaptive = -kept, _CONVERGENT, 0  # No matrix is kept yet.
    link, solution = design @ (start + change) + (0 if offset is None else offset[used]), change
    for number in range(_MOST_STEPS):
        gradient, hessian = likelihood.glm_derivatives(observed, link, weights)
        if stale := _moved(hessian, kept, drift):
            uneven, kept = like or np.ptp(hessian), hessian
            gram = _gram(design, weights * hessian) if uneven else hessian[0] * squares
        score = (weights * gradient) @ design
        if 0 < number < adaptive:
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
    return Solution(start, change, penalties)


def _moved(now: Array, before: Array, share: float) -> bool:
    return bool(np.any(np.abs(now - before) > share * before))


def _gram(design: Array, weights: Array) -> Array:
    weighted = design * np.sqrt(weights)[:, None]
    return weighted.T @ weighted
