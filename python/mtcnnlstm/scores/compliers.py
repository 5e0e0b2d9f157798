"""The mean outcomes of compliers, from the effects of an offer.

For people who take the treatment (d = 1) and those who do not (d = 0), the compliers' mean is the
offer's effect on outcome * [uptake = d] over its effect on [uptake = d]. For a rate, the second
has the person-time as a factor.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from ..core.arrays import Array
from ..inference.estimates import Estimates
from ..inference.pooling import pooled
from .table import ScoreTable, side_by_side


def complier_means(
    moments: Sequence[Sequence[ScoreTable]], df: Array, clusters: Array | None
) -> Estimates:
    """Return four estimates for each cell: both means, and each denominator over its estimate.

    `moments` has each replicate's tables, whose quantities run through the uptakes, and within one
    through the numerators and then the denominator. `df` is that of each cell's two arms.
    """
    # Ratios are taken after pooling, since a weak instrument would make their mean erratic.
    both = pooled([side_by_side(each).estimates(clusters) for each in moments])
    ends = np.cumsum([len(table.value) for table in moments[0]])
    parts = zip(np.split(both.value, ends[:-1]), moments[0], strict=True)
    values, jacobians, floors = zip(*(_ratios(*part) for part in parts), strict=True)
    both = replace(both, covariance=both.covariance + np.diag(np.concatenate(floors)))
    means = both.mapped(np.concatenate(values), block_diag(*jacobians))
    return replace(means, df=np.tile(df.reshape(-1, 2), 2).ravel())


def _ratios(value: Array, table: ScoreTable) -> tuple[Array, Array, Array]:
    """Return one table's estimates, their Jacobian, and what a lack of events hides."""
    shape = 2, -1, len(table.known), 2
    gradients = np.diff(np.eye(len(value)).reshape(*shape, len(value)), axis=3)[:, :, :, 0]
    effects = gradients @ value
    denominators = np.where(effects[:, -1:], effects[:, -1:], 1e-12)
    means, relative = effects[:, :-1] / denominators, gradients[:, -1:] / denominators[..., None]
    of_means = gradients[:, :-1] / denominators[..., None] - means[..., None] * relative
    jacobian = np.concatenate([of_means, np.broadcast_to(relative, of_means.shape)])
    # Only the compliers' own arm need have events: the offered for uptake, and the others for none.
    floors = table.shortfall.reshape(shape) * np.eye(2)[:, None, None]
    floors[:, -1] = 0
    estimates = np.moveaxis(np.concatenate([means, np.ones(means.shape)]), 0, 2)
    return estimates.ravel(), np.moveaxis(jacobian, 0, 2).reshape(-1, len(value)), floors.ravel()
