"""The treatment as models read it: link = base(x) + sum over j of code_j(arm) * effect_j(x)."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit

from ..core.arrays import Array, of_arm


@dataclass(frozen=True, eq=False)
class Coding:
    """Codes that, with a constant, span every function of the arm.

    Attributes
    ----------
    values : (arms, codes)
    modified
        The number of the first codes whose effects may depend on the covariates. A model of the
        treatment predicts each of those.
    smoothing : (penalised codes,)
        The prior scales of the last codes' average effects. The others' are not penalised.
    modelled : (modified, modified), optional
        If the arms are the points of a dose, the mixes of the modified codes that those models
        predict in their place.
    """

    values: Array
    modified: int
    smoothing: Array = field(default_factory=lambda: np.empty(0))
    modelled: Array | None = None

    @classmethod
    def of_arms(cls, count: int) -> Coding:
        """Code two arms by one indicator, and more by one each, so that no arm is special.

        Any two arms are a unit apart.
        """
        return cls(np.eye(2)[:, 1:], 1) if count == 2 else cls(np.eye(count) / 2**0.5, count)

    @property
    def arms(self) -> int:
        """The number of arms."""
        return len(self.values)

    @property
    def ordered(self) -> bool:
        """Whether the arms are the points of a dose."""
        return self.modelled is not None

    @property
    def strata(self) -> Array:
        """Number each arm's baseline hazard. All doses share one."""
        return np.arange(self.arms) * (not self.ordered)

    @property
    def by_arm(self) -> Array:
        """Multipliers that give terms their own coefficients in each arm, or along a dose."""
        if not self.ordered:
            return np.eye(self.arms)
        return np.column_stack([np.ones(self.arms), self.values[:, : self.modified]])

    def centred(self, assigned: Array, weights: Array | None = None) -> Array:
        """Return the codes, such that those of some rows average to zero."""
        return self.values - np.average(of_arm(self.values, assigned), 0, weights)

    def main_effects(self, codes: Array) -> tuple[Array, Array]:
        """Split centred codes into the free ones, and the penalised ones at their prior scales."""
        free = codes.shape[1] - len(self.smoothing)
        return codes[:, :free], codes[:, free:] * self.smoothing

    def propensities(self, links: Array) -> Array:
        """Turn the log odds of each code's arm, against the others, into each arm's probability."""
        if self.arms == 2:
            return expit(links * [-1, 1])
        chances = np.maximum(expit(links), 1e-300)
        return chances / chances.sum(axis=1, keepdims=True)

    def log_odds(self, propensities: Array) -> Array:
        """Undo `propensities`."""
        return logit(propensities[:, -self.modified :])

    def residuals(self, links: Array, assigned: Array) -> Array:
        """Return the rows' modified codes, less what the treatment's models expect of them."""
        return of_arm(self.values[:, : self.modified], assigned) - self.expected(links)

    def expected(self, links: Array) -> Array:
        """Return the modified codes' means, from the links of the treatment's models."""
        if self.modelled is not None:
            return links @ np.linalg.inv(self.modelled)
        return self.propensities(links) @ self.values

    def link_of(self, effects: Array, expected: Array) -> Array:
        """Return the link of some effects under each arm, which is zero at the `expected` codes."""
        usual = np.einsum("ij,ij->i", effects, expected)[:, None]
        return effects @ self.values[:, : self.modified].T - usual


def decomposition(codes: Array) -> Array:
    """Return the matrix that takes a link under each arm to its base, and then its effects."""
    return np.linalg.pinv(np.column_stack([np.ones(len(codes)), codes]), 1e-10).T
