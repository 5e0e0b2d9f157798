"""The last stage of individual effects, which is fitted apart from the baseline.

It minimises the orthogonalised loss of the R-learner (Nie and Wager, 2021), so that errors in
the baseline and the propensity harm it only through their product. docs/method.md has the formulas.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from scipy.special import softmax

from ..core.arrays import Array
from ..data.observed import Counts
from ..features.basis import mid_ranks
from ..features.modifiers import ModifierTerms
from ..inference.estimates import in_units, totals
from ..numerics.single_effects import single_effects
from .glm import glm
from .likelihoods import CountLikelihood
from .tasks import Task

# The prior odds of using each candidate: a constant, the sparse regression, the network, the
# network with trees, and trees alone. So a step needs more evidence than a smooth effect.
_ODDS = (0.5, 1.0, 1.0, 0.12, 0.12)
_WEIGHT_STEPS = 8
_VARIANCE_PRIOR_ROWS = 5
_CHUNK = 2000


@dataclass(frozen=True)
class Loss:
    """The sum over rows of precision * (working value - codes @ effects)^2.

    Attributes
    ----------
    codes : (rows, codes)
        The treatment's, less their means given the covariates.
    precision, weighted : (rows,)
        The second is the working value times the first.
    """

    codes: Array
    precision: Array
    weighted: Array
    folds: Array
    clusters: Array | None

    @classmethod
    def around(cls, task: Task, link: Array, effects: Array, codes: Array) -> Loss:
        """Expand a task's likelihood around the rows' own held-out `link`, with its `effects`."""
        known, explained = task.observed.present, np.sum(codes * effects, axis=1)
        seen, parts = task.take(known), np.zeros((2, len(known)))
        parts[:, known] = seen.newton(link[known])
        if task.likelihood.dispersed:
            usual = (link - explained)[known]
            parts[:, known] /= _relative_variances(seen, usual, *parts[:, known])
        # Weights and clusters make the scores vary more than the likelihood says.
        squares = np.sum(totals(parts[0, :, None] * codes, task.clusters) ** 2)
        gradient, hessian = parts / max(squares / np.sum(parts[1] @ codes**2), 1)
        return cls(codes, hessian, gradient + hessian * explained, task.folds, task.clusters)

    @property
    def information(self) -> Array:
        """What each row says about its effects."""
        return self.precision * np.sum(self.codes**2, axis=1)

    def of(self, effects: Array) -> Array:
        """Return the working values that effects of shape (..., rows, codes) predict."""
        return np.einsum("...ij,ij->...i", effects, self.codes)

    def constants(self, weighted: Array, rows: Array | slice = slice(None)) -> Array:
        """Fit constant effects to some rows' values, which come times their precision."""
        codes = self.codes[rows]
        return weighted[..., rows] @ codes @ _inverse((codes.T * self.precision[rows]) @ codes)

    def interacted(self, design: Array, factor: Array, rows: Array | slice = slice(None)) -> Array:
        """Multiply each term by each code, and by the row's `factor`."""
        return _interacted(design[rows], self.codes[rows] * factor[rows, None])


@dataclass(frozen=True)
class EffectModel:
    """One outcome's effects on the link, one for each code: averages, and departures from them.

    There is a model for each fold, which never saw that fold, and a last one on all rows.

    Attributes
    ----------
    averages : (models, codes)
    coefficients : (models, terms, codes)
        Of the sparse regression's departure, times its weight.
    weights : (models, candidates)
        Of the departures that the folds' networks and trees predict.
    centres : (folds, candidates, codes)
        The mean of those predictions.
    unexplained
        The variance of an effect that held-out predictions miss along the covariates' lines.
    """

    averages: Array
    coefficients: Array
    weights: Array
    centres: Array
    unexplained: float

    @classmethod
    def learn(
        cls, loss: Loss, candidates: Array, terms: ModifierTerms, design: Array
    ) -> tuple[EffectModel, Array]:
        """Fit it from `candidates` of shape (folds, candidates, rows, codes).

        Also return the part of each row's effects that its own outcome, or its cluster's, put into
        the last regression.
        """
        rows, precision, weighted = np.arange(len(design)), loss.precision, loss.weighted
        trains = loss.folds != np.arange(len(candidates) + 1)[:, None]
        averages = np.array([loss.constants(weighted, each) for each in trains])
        middle = loss.information @ design[:, 1:] / loss.information.sum()
        coefficients, own = _regressions(loss, design, middle, trains, terms)
        regressions = loss.of(np.tensordot(design, coefficients, (1, 1)).swapaxes(0, 1))
        centres = loss.constants(loss.of(candidates) * precision)
        departures = loss.of((candidates[loss.folds, :, rows] - centres[loss.folds]).swapaxes(0, 1))
        held_out = np.vstack([0 * precision, regressions[loss.folds, rows], departures])
        weights = _weights(loss, held_out, trains)
        left = weighted - precision * (loss.codes @ averages[-1] + weights[-1] @ held_out)
        lines = len(terms.linear)
        missed = _excess(loss, design[:, 1 : 1 + lines] - middle[:lines], left)
        model = cls(averages, coefficients * weights[:, [1], None], weights[:, 2:], centres, missed)
        return model, weights[-1, 1] * own

    def effect(self, model: int, fold: int, candidates: Array, design: Array) -> Array:
        """Predict by one model, from one fold's `candidates`."""
        departures = np.tensordot(self.weights[model], candidates - self.centres[fold, :, None], 1)
        return self.averages[model] + design @ self.coefficients[model] + departures


def _inverse(gram: Array) -> Array:
    """The codes of several arms sum to a constant."""
    return np.linalg.pinv(gram, 1e-9, hermitian=True)


def _relative_variances(task: Task, link: Array, gradient: Array, hessian: Array) -> Array:
    """Let the noise vary with the link, as that of costs does.

    It must not vary with the arm, or the weighted loss would no longer be orthogonal.
    """
    squares = gradient**2 / (hessian * task.weights + 1e-300) + 1e-12
    squares /= np.average(squares, weights=task.weights)
    rank, ones = 2 * mid_ranks(link) - 1, np.ones(len(link))
    design = np.column_stack([ones, rank, rank**2 - 1 / 3])
    ridge = _VARIANCE_PRIOR_ROWS * max(squares.var(), 2)
    return np.exp(
        design @ glm(CountLikelihood(), Counts(squares, ones), design, task.weights, ridge)
    )


def _regressions(
    loss: Loss, design: Array, middle: Array, trains: Array, terms: ModifierTerms
) -> tuple[Array, Array]:
    """Return each model's coefficients, whose predictions average zero, and the rows' own parts."""
    sizes, axes = np.linalg.eigh((loss.codes.T * loss.precision) @ loss.codes)
    axes = axes[:, sizes >= 1e-9 * sizes.max()]
    loss, rank, directions = replace(loss, codes=loss.codes @ axes), axes.shape[1], axes.T
    average = loss.constants(loss.weighted)
    if len(axes) > 1:
        directions = np.column_stack([directions, average / (np.linalg.norm(average) + 1e-300)])
    groups, root, slopes = terms.groups(directions.shape[1]), np.sqrt(loss.precision), []
    grams = [each.T @ each for each in (loss.interacted(design, root, own) for own in ~trains[:-1])]
    whole = np.sum(grams, axis=0)
    moments = np.tensordot(trains[:, None] * loss.codes.T * loss.weighted, design, 1).swapaxes(1, 2)
    for left_out, moment in zip([*grams, 0], moments, strict=True):
        gram = whole - left_out
        means = _inverse(gram[:rank, :rank]) @ gram[:rank, rank:]
        mean, covariance = single_effects(
            _turned(gram[rank:, rank:] - gram[rank:, :rank] @ means, directions),
            np.ravel((moment[1:] - (moment[0] @ means).reshape(-1, rank)) @ directions),
            max(np.trace(gram[:rank, :rank]) / len(axes), 1e-9 * whole[0, 0]),
            *groups,
            count=5 + len(axes),
        )
        slopes.append(np.ravel(mean.reshape(-1, directions.shape[1]) @ directions.T))
    coefficients = np.column_stack([-(slopes @ means.T), slopes]).reshape(len(trains), -1, rank)
    left = loss.weighted - loss.precision * loss.of(average + design @ coefficients[-1])
    own = _own_parts(loss, design[:, 1:], middle, left, _turned(covariance(), directions.T))
    return coefficients @ axes.T, own @ axes.T


def _own_parts(loss: Loss, terms: Array, middle: Array, scores: Array, covariance: Array) -> Array:
    """Return how far the scores of each row's unit moved that row's effects."""
    own = np.empty(loss.codes.shape)
    for _, rows, within in in_units(len(own), loss.clusters, _CHUNK):
        centred = terms[rows] - middle
        moved = totals(_interacted(centred, loss.codes[rows] * scores[rows, None]), within)
        moved = (moved @ covariance).reshape(len(moved), len(middle), own.shape[1])
        own[rows] = np.einsum("it,itj->ij", centred, moved if within is None else moved[within])
    return own


def _interacted(terms: Array, codes: Array) -> Array:
    return (terms[:, :, None] * codes[:, None]).reshape(len(codes), terms.shape[1] * codes.shape[1])


def _turned(matrix: Array, directions: Array) -> Array:
    """Express a symmetric matrix of terms times codes in other directions among those codes."""
    (before, after), terms = directions.shape, len(matrix) // len(directions)
    for _ in range(2):
        matrix = (matrix.reshape(-1, before) @ directions).reshape(len(matrix), terms * after).T
    return matrix


def _excess(loss: Loss, lines: Array, scores: Array) -> float:
    """Return a score test's chi-square less its degrees of freedom, over the total information."""
    columns, total = loss.interacted(lines, np.ones(len(lines))), loss.information.sum()
    sizes, axes = np.linalg.eigh((columns.T * loss.precision) @ columns)
    kept = sizes > 1e-3 * total
    squares = (scores @ columns @ axes[:, kept]) ** 2 / sizes[kept]
    return max(float(np.sum(squares - 1) / total), 0)


def _weights(loss: Loss, held_out: Array, trains: Array) -> Array:
    """Return each model's posterior mean weights for the candidates, judged within folds."""
    grid, log_prior = _simplex(len(held_out))
    gains = []
    for own in ~trains[:-1]:
        values = (
            held_out[:, own] - loss.constants(held_out * loss.precision, own) @ loss.codes[own].T
        )
        squares = np.einsum("gi,gi->g", grid @ ((values * loss.precision[own]) @ values.T), grid)
        gains.append(grid @ (values @ loss.weighted[own]) - squares / 2)
    without = np.sum(gains, axis=0) - np.pad(gains, [(0, 1), (0, 0)])
    return softmax(without + log_prior, axis=1) @ grid


@cache
def _simplex(count: int) -> tuple[Array, Array]:
    """List weights that sum to 1. Those that use the same candidates share their prior."""
    points = np.array(list(product(range(_WEIGHT_STEPS + 1), repeat=count)))
    grid = points[points.sum(axis=1) == _WEIGHT_STEPS] / _WEIGHT_STEPS
    face = (grid > 0) @ 2 ** np.arange(count)
    return grid, (grid > 0) @ np.log(_ODDS[:count]) - np.log(np.bincount(face)[face])
