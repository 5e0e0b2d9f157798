"""How a fit's replicates are combined: their estimates, and their p-values."""

from collections.abc import Sequence

import numpy as np

from .estimates import Estimates


def pooled(splits: Sequence[Estimates]) -> Estimates:
    """Average repeated cross-fits, and add the spread between them to the covariance."""
    values = np.array([split.value for split in splits])
    deviations = values - values.mean(axis=0)
    within = np.mean([split.covariance for split in splits], axis=0)
    return Estimates(
        values.mean(axis=0),
        within + deviations.T @ deviations / len(splits),
        np.min([split.df for split in splits], axis=0),
    )


def combined(splits: Sequence[Sequence[float]]) -> float:
    """Combine the p-values of each split's folds, by rules that hold under any dependence.

    Bonferroni's rule joins the folds, and Rueger's, about twice the median, joins the splits.
    """
    each = np.sort([len(folds) * min(folds) for folds in splits])
    middle = -(-len(each) // 2)
    return min(float(each[middle - 1]) * len(each) / middle, 1.0)
