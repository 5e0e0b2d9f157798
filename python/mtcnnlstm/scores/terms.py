"""The terms that the adjustment balances, and how strongly each is penalised.

Penalties are in rows. Those of the covariates as given are slight and fixed, so that the estimate
is a regression's where a regression is right. The others are learned from the residuals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.arrays import Array
from ..core.rowwise import Rowwise, rowwise, some_columns
from ..features.basis import Basis, cosines, mid_ranks
from ..features.coding import Coding
from ..learners.regression import linear_blocks
from ..numerics.ridge import FREE, Block

_SLIGHT = 0.3
# The most that a dose's bends are penalised. It undersmooths, so that bands cover.
_SMOOTHEST = 1.2
# The prior SD of those bends at any one dose, on the scale of a log or a logit, is below this.
_WIDEST_LINK = 1.5
_MOST_DOSE_CODES = 10
_LARGEST_LOG_ODDS = 9.0
_MOST_GROUP_SLOPES = 300


@dataclass(frozen=True)
class Selection:
    """How rows came to be seen in an arm.

    Attributes
    ----------
    codes : (arms, codes)
        The centred codes of the `coding`.
    sieves
        For each modified code, the `sieve` of its model's link.
    propensities, known : (rows, arms)
        The probability of each arm, or ones for a dose; and whether that is known by design.
    response : (rows, arms), optional
        The probability that the outcome is known, under each arm.
    """

    coding: Coding
    codes: Array
    sieves: Sequence[Rowwise]
    propensities: Array
    known: bool = False
    response: Array | None = None

    @property
    def modified(self) -> Array:
        """The centred codes whose effects the covariates may modify."""
        return self.codes[:, : self.coding.modified]


def sieve(index: Array) -> Rowwise:
    """Return an index and cosines of its ranks. They grow in number, to span any function of it."""
    count = max(8, round(len(index) ** 0.25))
    # Rounding error must not pass for an order.
    index = np.clip(index, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS).round(9)
    scales = (index.std() / np.arange(1, count + 1)).astype(np.float32)
    both = np.array([index - index.mean(), mid_ranks(index)], np.float32)
    return rowwise(partial(_sieve, scales), both.T)


def _sieve(scales: Array, index_and_rank: Array) -> Array:
    index, ranks = index_and_rank.T
    return np.column_stack([index, cosines(ranks, len(scales)) * scales])


def _along_arms(*terms: Array) -> Array:
    return np.stack(terms, axis=1)


def covariate_blocks(
    basis: Basis, codes: Array, known: int, information: float, nonlinear: float
) -> list[Block]:
    """List the covariates' terms, for an outcome that is `known` in so many rows.

    `information` is a row's precision about the link, and `codes` are the modified ones.
    `nonlinear`, from 0 to 1, says how far both the outcome and the treatment needed a network.
    """
    return [
        *linear_blocks(basis, known, _SLIGHT / information, np.inf),
        *nonlinear_blocks(basis, nonlinear),
        Block(basis.modifying, 200, 2, by_arm=codes),
    ]


def nonlinear_blocks(basis: Basis, nonlinear: float = 0.0) -> list[Block]:
    """List the covariates' curves and products."""
    ceiling = _undersmoothed(20, nonlinear)
    return [
        Block(basis.curves, 150, 2, ceiling=ceiling),
        Block(basis.products, 75, 2, ceiling=ceiling),
    ]


def mean_blocks(selection: Selection, groups: Array | None, information: float = 0) -> list[Block]:
    """List each arm's mean in each group. Those of neighbouring doses are drawn together.

    `information` is a row's precision about a link that is not the identity.
    """
    ones, coding = np.ones((len(selection.propensities), 1)), selection.coding
    if not coding.ordered:
        return [Block(ones, FREE, by_arm=coding.by_arm, by_group=groups)]
    free, smooth = coding.main_effects(selection.codes)
    if information:
        variances = np.sum(smooth**2, axis=1, keepdims=True) / (_SMOOTHEST * information)
        smooth = smooth / np.sqrt(1 + variances / _WIDEST_LINK**2)
    blocks = [
        Block(ones, FREE, by_arm=np.column_stack([np.ones(coding.arms), free]), by_group=groups),
        Block(ones, _SMOOTHEST, 1, ceiling=_SMOOTHEST, by_arm=smooth),
    ]
    if groups is not None:
        blocks.append(
            Block(ones, _SMOOTHEST, 1, ceiling=_SMOOTHEST, by_arm=smooth, by_group=groups)
        )
    return blocks


def selection_blocks(selection: Selection, groups: Array | None, nonlinear: float) -> list[Block]:
    """List the terms through which weights reach inverse probabilities.

    Those make the estimate doubly robust. Known probabilities' terms are almost free.
    `nonlinear` is the network's weight in the outcome model.
    """
    sieves, chances, by_arm = selection.sieves, selection.propensities, selection.coding.by_arm
    codes = np.split(selection.modified, len(sieves), axis=1)
    if selection.coding.ordered:  # A dose's mean bears on the chance of every dose.
        codes[0] = selection.codes[:, :_MOST_DOSE_CODES]
    blocks = [
        *(Block(terms, 30, 0.5, ceiling=_undersmoothed(3, nonlinear)) for terms in sieves),
        *(Block(terms, 100, 0.5, by_arm=own) for terms, own in zip(sieves, codes, strict=True)),
    ]
    if selection.known and np.ptp(chances, axis=0).any():
        relative = chances / chances.mean(axis=0)
        both = np.stack([1 / relative, relative], axis=2)
        blocks.append(Block(both - both.mean(axis=0), _SLIGHT, by_arm=by_arm, by_group=groups))
    if selection.response is not None:
        seen = np.log(np.maximum(chances * selection.response, 1e-300))
        blocks.append(Block(rowwise(_along_arms, *map(sieve, seen.T)), 30, 0.5, by_arm=by_arm))
    if groups is not None:
        firsts = np.stack([some_columns(terms, np.arange(2))[:] for terms in sieves], axis=1)
        own = firsts if len(sieves) == len(by_arm) else firsts[:, 0]
        blocks.append(Block(own, 100, 0.5, by_arm=by_arm, by_group=groups))
    return blocks


def group_blocks(basis: Basis, groups: Array | None) -> list[Block]:
    """Let the covariates' slopes differ between a few groups."""
    if groups is None or (groups.max() + 1) * len(basis.modifiers) > _MOST_GROUP_SLOPES:
        return []
    return [Block(basis.modifying, 200, 1, by_group=groups)]


def _undersmoothed(penalty: float, nonlinear: float) -> float:
    """A network's shrinkage is too slight to show in its residuals, and yet it biases an effect."""
    return penalty / max(nonlinear, 1e-6) ** 2
