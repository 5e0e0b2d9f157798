"""The terms that the adjustment balances, and how strongly each is penalised.

Penalties are in rows. Those of the covariates as given are slight and fixed, so that the estimate
is a regression's where a regression is right. The others are learned from the residuals.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, chunks
from ..features.basis import Basis, cosines, mid_ranks
from ..learners.regression import linear_blocks
from ..numerics.ridge import FREE, Block

_SLIGHT = 0.3
_LARGEST_LOG_ODDS = 9.0
_MOST_GROUP_SLOPES, _CHUNK = 300, 8192
_EACH_ARM = np.eye(2)


@dataclass(frozen=True)
class Selection:
    """How rows came to be seen in an arm.

    Attributes
    ----------
    log_odds, terms : (rows,), (rows, terms)
        Of treatment, and their `sieve`.
    known
        Whether those are known by design.
    response : (rows, 2), optional
        The probability that the outcome is known, under each arm.
    """

    log_odds: Array
    terms: Array
    known: bool = False
    response: Array | None = None

    @property
    def propensities(self) -> Array:
        """The probability of each arm, of shape (rows, 2)."""
        return expit(np.outer(self.log_odds, [-1, 1]))


def sieve(index: Array) -> Array:
    """Return an index and cosines of its ranks. They grow in number, to span any function of it."""
    count = max(8, round(len(index) ** 0.25))
    # Rounding error must not pass for an order.
    index = np.clip(index, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS).round(9)
    ranks, scales = mid_ranks(index), index.std() / np.arange(1, count + 1)
    terms = np.empty((len(index), 1 + count), np.float32)
    terms[:, 0] = index - index.mean()
    for rows in chunks(len(index), _CHUNK):
        terms[rows, 1:] = cosines(ranks[rows], count) * scales
    return terms


def covariate_blocks(
    basis: Basis, arms: Array, known: int, information: float, nonlinear: float
) -> list[Block]:
    """List the covariates' terms, for an outcome that is `known` in so many rows.

    `information` is a row's precision about the link, and `arms` is the centred treatment.
    `nonlinear`, from 0 to 1, says how far both the outcome and the treatment needed a network.
    """
    return [
        *linear_blocks(basis, known, _SLIGHT / information, np.inf),
        *nonlinear_blocks(basis, nonlinear),
        Block(basis.modifying, 200, 2, by_arm=arms[:, None]),
    ]


def nonlinear_blocks(basis: Basis, nonlinear: float = 0.0) -> list[Block]:
    """List the covariates' curves and products."""
    ceiling = _undersmoothed(20, nonlinear)
    return [
        Block(basis.curves, 150, 2, ceiling=ceiling),
        Block(basis.products, 75, 2, ceiling=ceiling),
    ]


def selection_blocks(
    selection: Selection, arms: Array, groups: Array | None, nonlinear: float
) -> list[Block]:
    """List each arm's mean, and the terms through which weights reach inverse probabilities.

    Those make the estimate doubly robust. Known probabilities' terms are almost free.
    `nonlinear` is the network's weight in the outcome model.
    """
    terms, chances = selection.terms, selection.propensities
    blocks = [
        Block(np.ones((len(terms), 1)), FREE, by_arm=_EACH_ARM, by_group=groups),
        Block(terms, 30, 0.5, ceiling=_undersmoothed(3, nonlinear)),
        Block(terms, 100, 0.5, by_arm=arms[:, None]),
    ]
    if selection.known and np.ptp(selection.log_odds) > 0:
        relative = chances / chances.mean(axis=0)
        both = np.stack([1 / relative, relative], axis=2)
        blocks.append(Block(both - both.mean(axis=0), _SLIGHT, by_arm=_EACH_ARM, by_group=groups))
    if selection.response is not None:
        seen = np.log(np.maximum(chances * selection.response, 1e-300))
        blocks.append(Block(np.stack([*map(sieve, seen.T)], axis=1), 30, 0.5, by_arm=_EACH_ARM))
    if groups is not None:
        blocks.append(Block(terms[:, :2], 100, 0.5, by_arm=_EACH_ARM, by_group=groups))
    return blocks


def group_blocks(basis: Basis, groups: Array | None) -> list[Block]:
    """Let the covariates' slopes differ between a few groups."""
    if groups is None or (groups.max() + 1) * len(basis.modifiers) > _MOST_GROUP_SLOPES:
        return []
    return [Block(basis.modifying, 200, 1, by_group=groups)]


def _undersmoothed(penalty: float, nonlinear: float) -> float:
    """A network's shrinkage is too slight to show in its residuals, and yet it biases an effect."""
    return penalty / max(nonlinear, 1e-6) ** 2
