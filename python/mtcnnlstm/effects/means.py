"""The mean outcome under each arm, in a target population and its subgroups, from plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from ..arrays import Array
from ..scores.aipw import Scores
from .influence import Estimates, corrected_totals, degrees_of_freedom

TARGETS = ("all", "treated", "control", "overlap")


@dataclass(frozen=True)
class Moments:
    """Each arm mean is the sum of its column of `numerator` over the sum of `denominator`.

    The columns run through the outcomes, control then treated. `reach` is the weight of a row's
    residual.
    """

    numerator: Array
    denominator: Array
    reach: Array

    @classmethod
    def of(cls, scores: Sequence[Scores], target: str = "all") -> Moments:
        """Tilt the population by h(e), a function of the propensity.

        The term h'(e) (z - e) accounts for the target itself being estimated. It turns the weight
        of a row into z for the treated, and into (z - e)^2 for the overlap population.
        """
        e, z = scores[0].propensity, scores[0].treated
        tilt, slope = {
            "all": (np.ones(len(e)), 0),
            "treated": (e, 1),
            "control": (1 - e, -1),
            "overlap": (e * (1 - e), 1 - 2 * e),
        }[target]
        shift = slope * (z - e)
        columns = [tilt[:, None] * each.arms + shift[:, None] * each.fitted for each in scores]
        return cls(np.hstack(columns), tilt + shift, tilt / np.where(z == 1, e, 1 - e))

    def means(
        self, weights: Array, clusters: Array | None = None, groups: Sequence[Array] | None = None
    ) -> Estimates:
        """Estimate the arm means, group after group. A group is an array of row numbers."""
        values, blocks, df = [], [], []
        for rows in [np.arange(len(weights))] if groups is None else groups:
            weight, units = weights[rows], None if clusters is None else clusters[rows]
            share = weight / (weight @ self.denominator[rows])
            mean = share @ self.numerator[rows]
            influence = self.numerator[rows] - np.outer(self.denominator[rows], mean)
            values.append(mean)
            blocks.append(corrected_totals(share[:, None] * influence, weight, units))
            large = clusters is None and groups is None
            df.append(np.inf if large else degrees_of_freedom(weight * self.reach[rows], units))
        if clusters is None:
            covariance = block_diag(*(block.T @ block for block in blocks))
        else:  # A cluster that spans groups ties their estimates together.
            count = clusters.max() + 1
            joined = np.hstack([np.pad(each, [(0, count - len(each)), (0, 0)]) for each in blocks])
            covariance = joined.T @ joined
        return Estimates(np.concatenate(values), covariance, np.repeat(df, len(values[0])))


def contrasted(arms: Estimates, ratio: Array, hazard: Array) -> Estimates:
    """Compare each pair of arm means: a difference, or where `ratio`, the log of a ratio.

    Where `hazard`, the means are survival probabilities, and cumulative hazards are compared.
    """
    value, slope = on_scale(arms.value.reshape(-1, 2), ratio, hazard)
    slopes = np.kron(np.eye(len(value)), [-1, 1]) * slope.ravel()
    return arms.mapped(value[:, 1] - value[:, 0], slopes)


def on_scale(means: Array, ratio: Array, hazard: Array) -> tuple[Array, Array]:
    """Return means of shape (cells, 2) on the scale where they are subtracted, and the slopes."""
    value, slope = means.copy(), np.ones(means.shape)
    slope[hazard], value[hazard] = -1 / value[hazard], -np.log(value[hazard])
    slope[ratio], value[ratio] = slope[ratio] / value[ratio], np.log(value[ratio])
    return value, slope
