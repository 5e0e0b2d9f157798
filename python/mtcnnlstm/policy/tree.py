"""A treatment rule as a tree of conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..data.conditions import Condition
from ..data.covariates import Covariates
from .bins import Binned
from .search import Tree


@dataclass(frozen=True)
class Node:
    """A leaf with its `arm`, or a `condition` with the branches for meeting it and for not.

    `share` is the part of the study that reaches it.
    """

    share: float
    arm: int = -1
    condition: Condition | None = None
    branches: tuple[Node, ...] = ()

    @classmethod
    def of(
        cls, tree: Tree, columns: Sequence[Binned], shares: Array, gains: Array, reference: int
    ) -> Node:
        """Put the result of a search in terms of the covariates, and of the arms.

        `gains` are over the `reference`, with a column for each other arm.
        """
        if isinstance(tree, bool):
            best = int(np.argmax(shares @ gains))
            return cls(float(shares.sum()), best + (best >= reference) if tree else reference)
        column, code, *sides = tree
        below = columns[column].codes <= code
        pairs = zip(sides, (below, ~below), strict=True)
        branches = tuple(
            cls.of(side, columns, shares * rows, gains, reference) for side, rows in pairs
        )
        return cls(float(shares.sum()), -1, columns[column].conditions[code], branches)

    def arms(self, covariates: Covariates) -> Array:
        """Return each row's arm, or NaN where that turns on a value that is missing."""
        if self.condition is None:
            return np.full(len(covariates), float(self.arm))
        met = self.condition.met(covariates)
        yes, no = (branch.arms(covariates) for branch in self.branches)
        return np.select([met == 1, met == 0, yes == no], [yes, no, yes], np.nan)

    def paths(self, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
        """Yield every node after its branches, with the conditions that lead to it."""
        for branch, holds in zip(self.branches, (True, False), strict=False):
            assert self.condition is not None
            text = f"{self.condition.covariate.name} {self.condition.predicate(holds)}"
            yield from branch.paths((*above, text))
        yield above, self

    def share_treated(self, reference: int) -> float:
        """Return the part of the study that it gives any arm but the `reference`."""
        return sum((node.share for _, node in self.paths() if node.arm not in (-1, reference)), 0.0)

    @property
    def covariate_names(self) -> set[str]:
        """Those that it reads."""
        return {node.condition.covariate.name for _, node in self.paths() if node.condition}
