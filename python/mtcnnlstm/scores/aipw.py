"""Each row's cross-fitted augmented inverse probability weighted (AIPW) score.

Its mean given the covariates is the conditional effect, which is what the analyses of
heterogeneity need. Average effects come from `balancing` instead.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, own_arm

MARGINS = (0.01, 0.04)


@dataclass(frozen=True)
class RowScores:
    """The parts of one outcome's doubly robust score, for one arm against a reference.

    Attributes
    ----------
    fitted : (rows, 2)
        Held-out expected outcome under the reference and under the arm.
    residual : (rows,)
        The outcome less its fitted value in the row's own arm, corrected for censoring and
        divided by `response`. It is 0 where the outcome is missing.
    propensity, treated : (rows,)
        The chance of the arm among the two, and whether the row is in it.
    response : (rows,), or 1
        The probability that the outcome is known.
    corrected
        What the regression of residuals added to the difference between the arms of `fitted`.
    in_pair, pair_chance : (rows,), or 1
        Whether the row is in one of the two arms, and the chance of that.
    """

    fitted: Array
    residual: Array
    propensity: Array
    treated: Array
    response: Array | float = 1.0
    corrected: Array | float = 0.0
    in_pair: Array | float = 1.0
    pair_chance: Array | float = 1.0

    @property
    def predicted(self) -> Array:
        """Each row's effect as its held-out models predict it, without that correction."""
        return self.fitted[:, 1] - self.fitted[:, 0] - self.corrected

    @property
    def arms(self) -> Array:
        """Scores of the two arm means, of shape (rows, 2)."""
        weights = [(1 - self.treated) / (1 - self.propensity), self.treated / self.propensity]
        residual = self.residual * self.in_pair / self.pair_chance
        return self.fitted + np.column_stack(weights) * residual[:, None]

    @property
    def effect(self) -> Array:
        """Scores of the effect."""
        return np.diff(self.arms)[:, 0]


@dataclass(frozen=True)
class ArmScores:
    """The same parts for all arms: `fitted`, `correction` and `propensities` have a column each."""

    fitted: Array
    correction: Array
    residual: Array
    propensities: Array
    assigned: Array
    response: Array | float

    @classmethod
    def of(
        cls,
        fitted: Array,
        residual: Array,
        propensities: Array,
        assigned: Array,
        response: Array | float = 1.0,
        correction: Array | None = None,
    ) -> ArmScores:
        """Complete a score from residuals that are NaN where the outcome is missing.

        `correction` moves from the residuals to the fitted values.
        """
        correction = np.zeros(fitted.shape) if correction is None else correction
        residual = np.nan_to_num(residual - own_arm(correction, assigned)) / response
        return cls(fitted + correction, correction, residual, propensities, assigned, response)

    @property
    def arms(self) -> Array:
        """Scores of the arm means, of shape (rows, arms)."""
        own = self.assigned[:, None] == np.arange(self.fitted.shape[1])
        return self.fitted + own * self.residual[:, None] / self.propensities

    @property
    def observed(self) -> Array:
        """Scores of the mean outcome under the treatment that people had."""
        return own_arm(self.fitted, self.assigned) + self.residual

    def pair(self, reference: int, arm: int) -> RowScores:
        """Keep what one effect needs."""
        both = [reference, arm]
        chance = self.propensities[:, both].sum(axis=1)
        return RowScores(
            self.fitted[:, both],
            self.residual,
            self.propensities[:, arm] / chance,
            1 * (self.assigned == arm),
            self.response,
            self.correction[:, arm] - self.correction[:, reference],
            np.isin(self.assigned, both),
            chance,
        )


def clipped(probability: Array, *, above: bool = True) -> Array:
    """Keep a modelled probability away from 0 and, if `above`, from 1, column by column.

    The margin is 5 / (sqrt(n) log n), held within `MARGINS`,
    or less where the event is rare overall.
    """
    rows, share = len(probability), probability.mean(axis=0)
    margin = np.clip(5 / (np.sqrt(rows) * np.log(rows)), *MARGINS)
    least, most = np.minimum(margin, share / 5), 1 - np.minimum(margin, (1 - share) / 5) * above
    return np.clip(probability, least, most)


def pseudo_outcome(scores: RowScores, target: str) -> tuple[Array, Array]:
    """Return values whose weighted mean, given covariates, is the effect; and the weights.

    For "overlap" this is Robinson's residual-on-residual form, which divides by no propensity.
    """
    if target == "all":
        return scores.effect, np.ones(len(scores.effect))
    centred = scores.treated - scores.propensity
    values = np.diff(scores.fitted)[:, 0] + scores.residual / centred
    return values, scores.in_pair * centred**2
