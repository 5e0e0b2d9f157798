"""Measures of fit. Each takes arrays with one value per row, and optional weights.

A missing value makes the result NaN.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div

from .core.arrays import Array
from .core.errors import InputError
from .numerics.risk_sets import RiskSets


def _arrays(weights: ArrayLike | None, *columns: ArrayLike) -> list[Array]:
    given = [
        np.asarray(item, dtype=float) for item in (*columns, 1 if weights is None else weights)
    ]
    # Keras predicts a matrix of one column, which would broadcast against every row.
    given = [item[:, 0] if item.shape[1:] == (1,) else item for item in given]
    shapes = {item.shape for item in given} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise InputError(
            f"A metric needs one value per row in each argument, not the shapes {sorted(shapes)}."
        )
    if (given[-1] < 0).any():
        raise InputError("`weights` must be zero or more.")
    return list(np.broadcast_arrays(*map(np.atleast_1d, given)))


def _censored(
    time: ArrayLike, event: ArrayLike, log_hazard: ArrayLike, weights: ArrayLike | None
) -> list[Array] | None:
    """Return the rows that have weight, or None if a value is missing."""
    arrays = _arrays(weights, time, event, log_hazard)
    if np.isnan(arrays).any():
        return None
    if not np.isin(arrays[1], (0, 1)).all():
        raise InputError("`event` must be 1 for the event and 0 for censored. Recode it.")
    return [item[arrays[-1] > 0] for item in arrays]


def rmse(observed: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Root mean squared error.

    >>> rmse([1, 2], [4, 5])
    3.0
    """
    value, mean, weight = _arrays(weights, observed, predicted)
    return float(np.sqrt(np.average((value - mean) ** 2, weights=weight)))


def poisson_deviance(
    observed: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None
) -> float:
    """Total Poisson deviance. A row with a count of zero contributes twice its mean.

    >>> poisson_deviance([0, 3], [1.5, 3])
    3.0
    """
    value, mean, weight = _arrays(weights, observed, predicted)
    return float(2 * weight @ kl_div(value, mean))


def cox_log_likelihood(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None
) -> float:
    """Cox's partial log-likelihood of log relative hazards, with Breslow's rule for ties.

    >>> round(cox_log_likelihood([1, 2], [1, 0], [0, 0]), 3)
    -0.693
    """
    if (arrays := _censored(time, event, risk, weights)) is None:
        return float("nan")
    times, ended, link, weight = arrays
    sets = RiskSets.of(times)
    log_at_risk = sets.log_totals(link + np.log(weight))[sets.position]
    return float((weight * ended) @ (link - log_at_risk))


def concordance(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None
) -> float:
    """Harrell's C-index, where a higher risk score means an earlier event.

    Tied scores count a half. Events at the same time are not compared, and a row censored at
    the time of an event has outlived it. It is NaN if no pair can be compared.

    >>> concordance([1, 2, 3], [1, 1, 0], [0.9, 0.1, 0.5])
    0.6666666666666666
    """
    if (arrays := _censored(time, event, risk, weights)) is None or not arrays[1].any():
        return float("nan")
    times, ended, score, weight = arrays
    sets = RiskSets.of(2 * RiskSets.of(times).position + (ended == 0))
    moment, later = sets.position, sets.totals(weight)
    pairs = (weight * ended) @ np.append(later[1:], 0)[moment]
    if pairs == 0:
        return float("nan")
    rank = np.unique(score, return_inverse=True)[1]
    lower, higher = (
        _pairs_with_lower_rank(moment, side, weight, ended) for side in (rank, rank.max() - rank)
    )
    return float(0.5 + (lower - higher) / (2 * pairs))


def _pairs_with_lower_rank(moment: Array, rank: Array, weight: Array, ended: Array) -> float:
    """Weigh the pairs of an event and a row of a later moment and a lower rank, in n log n.

    Two ranks first differ at some bit. Rows are kept grouped by their higher bits, latest first
    within a group, so that a running sum finds the pairs that each bit decides.
    """
    order = np.lexsort((-rank, -moment))
    rank, weight, events = rank[order], weight[order], (weight * ended)[order]
    total = 0.0
    for bit in reversed(range(int(rank.max()).bit_length())):
        high = (rank >> bit) & 1 == 1
        running = np.cumsum(weight * ~high) - weight * ~high
        starts = np.append(True, np.diff(rank >> (bit + 1)) != 0)
        total += (events * high) @ (running - np.maximum.accumulate(running * starts))
        order = np.concatenate([np.flatnonzero(~high), np.flatnonzero(high)])
        rank, weight, events = rank[order], weight[order], events[order]
    return total
