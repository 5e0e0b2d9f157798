"""A condition on one covariate, in the user's own units and labels."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .covariates import Covariate, Covariates


@dataclass(frozen=True)
class Condition:
    """That a number or a date is at most `cut`, or that a category has one of some `levels`.

    Attributes
    ----------
    missing
        Whether a missing value meets it. If None, that cannot be told.
    sole
        For each side of the cut, its value if it has only one, to be shown in the cut's place.
    """

    covariate: Covariate
    cut: float = -np.inf
    levels: tuple[int, ...] = ()
    missing: bool | None = None
    sole: tuple[float | None, float | None] = (None, None)

    def met(self, covariates: Covariates) -> Array:
        """Return 1 where it holds, 0 where it does not, and NaN where that cannot be told."""
        values = covariates.values_of(self.covariate.name)[:, 0]
        holds = np.isin(values, self.levels) | (values <= self.cut)
        return np.where(np.isnan(values), np.nan if self.missing is None else self.missing, holds)

    def predicate(self, holds: bool = True) -> str:
        """State it, or its opposite, to follow the covariate's name."""
        item, sole = self.covariate, self.sole[not holds]
        if item.kind == "category":
            names = [n for n in item.shown_levels if (item.levels.index(n) in self.levels) == holds]
            words = "is " + " or ".join(f"'{name}'" for name in names) if names else ""
        elif self.cut == -np.inf:
            words = "" if holds else "is known"
        elif sole is None:
            words = f"{'<=' if holds else '>'} {item.shown(self.cut)}"
        else:
            words = f"= {item.shown(sole)}"
        if self.missing != holds:
            return words
        return f"{words} or missing" if words else "is missing"
