"""The shallow tree with the greatest total reward, by exhaustive search over binned columns.

A split sends the rows with `codes[:, column] <= code` one way. One table of totals over every pair
of splits then gives the reward of every tree, so the rows are read only once.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..core.arrays import Array

# A leaf says whether to treat. A branch is a column, a code, and the trees below and above it.
Tree = bool | tuple[int, int, "Tree", "Tree"]
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Search:
    """What a tree is chosen on.

    Attributes
    ----------
    codes : (rows, columns)
        Bins, numbered from 0.
    rewards, shares : (rows, arms), (rows,)
        What treating a row adds to the total reward, by each arm other than the reference, and to
        the share treated. A leaf that treats gives the arm that is best for it.
    least_leaf
        The least share that a leaf may hold.
    penalty
        The reward that each split must earn.
    """

    codes: Array
    rewards: Array
    shares: Array
    least_leaf: float = 0.0
    penalty: float = 0.0

    def best(self, depth: int, budget: float = 1.0) -> Tree:
        """Return the best tree that treats a share of at most `budget`.

        Beyond depth 2, each split is the first of the best tree of depth 2 for its rows.
        """
        tree = self._exhaustive(min(depth, 2), budget + _ROUNDING)
        if depth <= 2 or isinstance(tree, bool):
            return tree
        column, code, *sides = tree
        below = self.codes[:, column] <= code
        for side, rows in enumerate((below, ~below)):
            elsewhere = self.shares[~rows] @ treats(sides[1 - side], self.codes[~rows])
            own = self.codes[rows], self.rewards[rows], self.shares[rows]
            search = Search(*own, self.least_leaf, self.penalty)
            sides[side] = search.best(depth - 1, max(budget - elsewhere, 0))
        return column, code, sides[0], sides[1]

    def _exhaustive(self, depth: int, budget: float) -> Tree:
        of_all = self.rewards.sum(axis=0).max()
        everybody = bool(of_all > 0 and self.shares.sum() <= budget)
        if not self.codes.shape[1]:
            return everybody
        rewards, shares = self._choices
        count = len(self._splits)
        if depth == 1:  # The last split holds every row, so it treats all of a side, or none.
            rewards = np.where(np.arange(rewards.shape[2]) % count == count - 1, rewards, -np.inf)
        chosen, roots = rewards.argmax(axis=2), np.arange(count)
        totals = rewards[0, roots, chosen[0]] + rewards[1, roots, chosen[1]]
        root = int(totals.argmax())
        picks = tuple(chosen[:, root])
        if shares[0, root, picks[0]] + shares[1, root, picks[1]] > budget:
            totals = self._within(rewards, budget)
            root, first = divmod(int(totals.argmax()), rewards.shape[2])
            affordable = shares[0, root, first] + shares[1, root] <= budget
            picks = first, np.where(affordable, rewards[1, root], -np.inf).argmax()
        if totals.max() - self.penalty <= everybody * of_all + self._noise:
            return everybody
        return *self._splits[root], self._subtree(picks[0]), self._subtree(picks[1])

    def _within(self, rewards: Array, budget: float) -> Array:
        """To each root's choices below it, add the best choice above that the budget allows."""
        order, keys, offsets = self._by_share
        running = np.maximum.accumulate(np.take_along_axis(rewards[1], order, 1), axis=1)
        left = budget - self._choices[1][0]
        last = np.searchsorted(keys, np.clip(left, 0, 2) + offsets, side="right") - 1
        return np.where(left >= 0, rewards[0] + running.ravel()[last], -np.inf)

    def _subtree(self, choice: int) -> Tree:
        treated, split = divmod(int(choice), len(self._splits))
        below, above = treated != 1, treated != 0
        return below if split == len(self._splits) - 1 else (*self._splits[split], below, above)

    @property
    def _noise(self) -> float:
        return _ROUNDING * np.abs(self.rewards).sum()

    @cached_property
    def _splits(self) -> list[tuple[int, int]]:
        sizes = self.codes.max(axis=0) + 1
        return [(column, code) for column, size in enumerate(sizes) for code in range(size)]

    @cached_property
    def _by_share(self) -> tuple[Array, Array, Array]:
        """Sort each root's choices above it, and offset the roots so that one search serves all."""
        shares = np.maximum(self._choices[1][1], 0)
        shares[:, 2 * len(self._splits) - 1] = 0
        order, offsets = shares.argsort(axis=1), 4.0 * np.arange(len(shares))[:, None]
        return order, (np.take_along_axis(shares, order, 1) + offsets).ravel(), offsets

    @cached_property
    def _choices(self) -> tuple[Array, Array]:
        """Return rewards and shares, by the side of a root, the root, and whom that side treats.

        That is the rows below each split, then those above it, and with several arms then both.
        """
        rewards, shares = (
            reduce(np.maximum, map(self._totals, self.rewards.T)),
            self._totals(self.shares),
        )
        count, least = len(self._splits), max(self.least_leaf - _ROUNDING, _ROUNDING)
        large = np.minimum(shares[..., :count], shares[..., count:]) >= least
        cost = np.where(large, self.penalty + self._noise, np.inf)
        cost[..., -1] = np.where(shares[..., count - 1] >= least, 0, np.inf)
        if self.rewards.shape[1] > 1:
            rewards, shares = (
                np.dstack([each, sum(np.dsplit(each, 2))]) for each in (rewards, shares)
            )
        return rewards - np.tile(cost, rewards.shape[2] // count), shares

    def _totals(self, values: Array) -> Array:
        columns, codes = np.transpose(self._splits)
        count, starts = len(columns), np.flatnonzero(codes == 0)
        cells, repeated = (self.codes + starts).T, np.tile(values, len(starts))
        both = np.vstack(
            [
                np.bincount((own * count + cells).ravel(), repeated, size * count).reshape(size, -1)
                for own, size in zip(self.codes.T, np.bincount(columns), strict=True)
            ]
        )
        for _ in range(2):  # Accumulate within each column's bins, along each axis in turn.
            both = np.pad(both.cumsum(axis=0), [(1, 0), (0, 0)])
            both = (both[1:] - both[starts[columns]]).T
        inside = np.stack([both, both[-1] - both])
        return np.concatenate([inside, inside[..., -1:] - inside], axis=2)


def treats(tree: Tree, codes: Array) -> Array:
    """Say whether a tree treats each row."""
    if isinstance(tree, bool):
        return np.full(len(codes), tree)
    column, code, below, above = tree
    return np.where(codes[:, column] <= code, treats(below, codes), treats(above, codes))
