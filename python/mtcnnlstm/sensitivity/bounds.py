"""Bounds on the bias from an unmeasured confounder, from plain arrays.

Following Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, the bias is at most
S sqrt(y d / (1 - d)). The confounder explains a share y of the outcome's residual variance and a
share d of the variance of the true inverse probability weights. S^2 is the product of the residual
variance and the mean square of the weights, both of which the data show.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtrit

from ..core.arrays import Array
from ..inference.estimates import Estimates
from ..inference.pooling import pooled
from ..inference.rubin import rubin
from ..scores.aipw import RowScores
from ..scores.table import Influence

_TRUSTED = 0.8


@dataclass(frozen=True)
class BiasScale:
    """The effect and S with their covariance, and the two factors of S^2.

    `weight_square` is not debiased: it serves to compare two fits, and debiasing adds more noise
    than most covariates make a difference.
    """

    estimates: Estimates
    residual_variance: float
    weight_square: float

    @classmethod
    def of(
        cls,
        effects: Sequence[Influence],
        splits: Sequence[RowScores],
        weights: Array,
        clusters: Array | None = None,
        target: str = "all",
    ) -> BiasScale:
        """Estimate them from each split's average effect and its rows' scores."""
        pairs = zip(effects, splits, strict=True)
        estimates, variances, squares = zip(
            *(_split(*pair, weights, clusters, target) for pair in pairs), strict=True
        )
        return cls(pooled(estimates), float(np.mean(variances)), float(np.mean(squares)))

    @classmethod
    def pooled(cls, imputations: Sequence[BiasScale]) -> BiasScale:
        """Pool those of imputed tables."""
        factors = np.mean([[each.residual_variance, each.weight_square] for each in imputations], 0)
        return cls(rubin([each.estimates for each in imputations]), *factors)

    def bounds(self, outcome_share: Array, treatment_share: Array, level: float) -> pd.DataFrame:
        """Tabulate the bounds for confounders of these strengths, and the robustness values."""
        strength = np.sqrt(outcome_share * treatment_share / (1 - treatment_share))
        effect, scale = self.estimates.value
        critical = stdtrit(self.estimates.df[0], (1 + level) / 2)
        side = -np.sign(effect) or 1.0

        def clearance(strength: float) -> float:
            return -side * self._limit(side * strength, side * critical)

        to_zero = abs(effect) / scale
        to_doubt = brentq(clearance, 0, to_zero) if clearance(0) > 0 else 0.0
        return pd.DataFrame(
            {
                "outcome_share": outcome_share,
                "treatment_share": treatment_share,
                "estimate": effect,
                "bound_low": effect - strength * scale,
                "bound_high": effect + strength * scale,
                "conf_low": [self._limit(-each, -critical) for each in strength],
                "conf_high": [self._limit(each, critical) for each in strength],
                "robustness": _equal_share(to_zero),
                "robustness_interval": _equal_share(to_doubt),
            }
        )

    def _limit(self, strength: float, errors: float) -> float:
        """Return the effect plus `strength` times S, plus so many of its standard errors."""
        gradient = np.array([1, strength])
        return gradient @ self.estimates.value + errors * np.sqrt(
            gradient @ self.estimates.covariance @ gradient
        )

    def gain_over(self, short: BiasScale) -> tuple[float, float]:
        """Return y and d for a confounder as strong as the covariates that the fit `short` omits.

        With s2 the residual variance and v2 the mean square of the weights, y = s2_short / s2 - 1
        and d = v2 / v2_short - 1, as in the benchmarking of Chernozhukov et al. Clipping them to
        [0, 1] and [0, 0.99] is our own rule, which keeps the bound finite.
        """
        gains = [
            short.residual_variance / self.residual_variance - 1,
            self.weight_square / short.weight_square - 1,
        ]
        return float(np.clip(gains[0], 0, 1)), float(np.clip(gains[1], 0, 0.99))


def _equal_share(strength: float) -> float:
    """Solve share^2 / (1 - share) = strength^2."""
    return float(2 * strength / (strength + np.sqrt(strength**2 + 4)))


def _split(
    effect: Influence, scores: RowScores, weights: Array, clusters: Array | None, target: str
) -> tuple[Estimates, float, float]:
    share, e, z = weights / weights.sum(), scores.propensity, scores.treated
    member, population = {"all": (1 + 0 * z, 1), "treated": (z, e), "control": (1 - z, 1 - e)}[
        target
    ]
    member, population = member / (share @ member), population / (share @ member)
    # The residual holds the inverse of the response once, and its square must too.
    squares = scores.residual**2 * scores.response
    expected = member * population / (e * (1 - e) * scores.pair_chance)
    chance = np.where(z == 1, e, 1 - e) * scores.pair_chance
    weight_squares = 2 * expected - (population * scores.in_pair / chance) ** 2
    # A few large weights can ruin the debiased form, and would make the bounds far too tight.
    if share @ weight_squares < _TRUSTED * share @ expected:
        weight_squares = expected
    variance, square = share @ squares, share @ weight_squares
    scale = np.sqrt(variance * square)
    relative = squares / variance + weight_squares / square - 2 * member
    both = Influence(
        np.append(effect.value, scale),
        np.column_stack([effect.rows, share * scale * relative / 2]),
        np.pad(effect.imbalance, (0, 1)),
        effect.df.repeat(2),
    )
    return both.estimates(clusters), variance, share @ expected
