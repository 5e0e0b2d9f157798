"""The split into folds."""

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..study.sample import Sample


def assign_folds(sample: Sample, count: int, rng: np.random.Generator) -> Array:
    """Deal whole clusters, or rows, into folds that are balanced in treatment.

    A cluster that is also a covariate is dealt by rows, or no model would know its own level.
    """
    categories = [item.name for item in sample.covariates.columns if item.kind == "category"]
    units = np.arange(len(sample)) if sample.roles.get("cluster") in categories else sample.units
    sizes = np.bincount(units)
    if len(sizes) < count:
        raise InputError(f"{count} folds need as many rows or clusters. Use fewer `folds`.")
    share = np.bincount(units, sample.assigned) / sizes
    counted = np.bincount(units, sample.weights) > 0
    order = np.lexsort((rng.random(len(sizes)), share, counted))
    return (np.argsort(order) % count).astype(np.int16)[units]
