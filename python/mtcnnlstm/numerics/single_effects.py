"""A sparse Bayesian regression, as a sum of single effects (Wang and others, 2020).

Each effect is absent, or is one group of columns with a normal prior of unknown scale. Its
posterior is exact given the others' means, so coordinate ascent finds a variational posterior. That
averages over which columns matter, and so moves smoothly with the data.
"""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array

_ROUNDS, _ABSENT = 4, 0.7
# Prior variances, in squared standard errors of an intercept, and their probabilities.
_SCALES = 2 * 4.0 ** np.arange(9)
_SCALE_PRIOR = 0.85 ** np.arange(9) / np.sum(0.85 ** np.arange(9))


def single_effects(
    gram: Array, moment: Array, information: float, groups: Array, prior: Array, count: int = 6
) -> tuple[Array, Callable[[], Array]]:
    """Return the coefficients' posterior mean, and a function that gives their covariance.

    Parameters
    ----------
    gram, moment, information
        X'WX, X'Wy and the sum of W, for centred columns and weights that are precisions.
    groups : (groups, width)
        The columns of each, padded with the number after the last.
    prior : (groups,)
        The chance that an effect is each group.
    count
        The number of effects.
    """
    if not len(groups):
        return moment, lambda: gram
    size, pairs = len(moment), (groups[:, :, None], groups[:, None, :])
    eigenvalues, axes = np.linalg.eigh(np.pad(gram, (0, 1))[pairs])
    scales = (_SCALES / information)[:, None, None]
    variances = scales / (1 + scales * np.maximum(eigenvalues, 0))
    odds = np.outer(_SCALE_PRIOR, prior) * (1 - _ABSENT) / _ABSENT
    log_odds = np.log(odds) + np.log(variances / scales).sum(axis=2) / 2
    effects, explained, posteriors = np.zeros((count, size)), np.zeros((count, size)), []
    for step in range(_ROUNDS * count):
        own = step % count
        explained[own] = 0
        scores = np.einsum("gij,gi->gj", axes, np.append(moment - explained.sum(0), 0)[groups])
        evidence = log_odds + np.einsum("sgj,gj->sg", variances, scores**2 / 2)
        chances = np.exp(evidence - (largest := max(evidence.max(), 0)))
        chances /= chances.sum() + np.exp(-largest)
        mean = np.einsum("gij,gj->gi", axes, np.einsum("sg,sgj->gj", chances, variances) * scores)
        effects[own] = np.bincount(groups.ravel(), mean.ravel(), size + 1)[:size]
        explained[own] = gram @ effects[own]
        posteriors.append((chances, scores))

    def covariance() -> Array:
        chances, scores = map(np.array, zip(*posteriors[-count:], strict=True))
        by_group = (variances * scores[:, None]).reshape(-1, *groups.shape).swapaxes(0, 1)
        inner = (by_group.swapaxes(1, 2) * chances.reshape(-1, 1, len(groups)).T) @ by_group
        within = np.einsum("sg,sgi->gi", chances.sum(0), variances)
        inner += within[..., None] * np.eye(groups.shape[1])
        squares = np.zeros((size + 1, size + 1))
        np.add.at(squares, pairs, axes @ inner @ axes.transpose(0, 2, 1))
        return squares[:size, :size] - effects.T @ effects

    return effects.sum(axis=0), covariance
