"""How much an average effect would move under another seed."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from .replicate import Replicate
from .split import assignment_keys

# In standard errors.
_TOLERATED = 0.1
_MOST_SPLITS = 3


def splits_needed(error: float) -> int:
    """Return how many splits would bring the error of one down to what is tolerated."""
    return int(np.clip(np.ceil((np.nan_to_num(error) / _TOLERATED) ** 2), 1, _MOST_SPLITS))


def monte_carlo_error(replicates: Sequence[Replicate], k: int) -> float:
    """Return the largest standard deviation over seeds of an outcome's effects, in their errors.

    A split's own is from the jackknife over its folds' networks, and several splits also show it
    by their spread. It is NaN where there is neither: in one split of a very large table.
    """
    within = np.mean([_jackknife(each, k) for each in replicates], axis=0)
    if len(replicates) == 1 and not np.nan_to_num(within).any():
        return within.max()
    effects = [np.hstack([_effects(each, k, t) for t in _targets(each)]) for each in replicates]
    values, variances = np.moveaxis(np.array(effects), 1, 0)
    if len(replicates) > 1:
        within = np.fmax(within, values.var(axis=0, ddof=1))
    return np.sqrt(within / len(replicates) / (variances.mean(axis=0) + 1e-300)).max()


def _targets(replicate: Replicate) -> list[str]:
    return [each for each in replicate.sample.treatment.targets if each in ("all", "treated")]


def _effects(replicate: Replicate, k: int, target: str) -> Array:
    means = replicate.table(k, target=target)
    effects = means.effects(replicate.sample).estimates(replicate.sample.clusters)
    return np.array([effects.value, effects.error**2])


def _jackknife(replicate: Replicate, k: int) -> Array:
    keys = *assignment_keys(replicate.sample), f"outcome {k}", f"response {k}"
    targets = _targets(replicate)
    count = len(targets) * len(replicate.sample.treatment.contrasts())
    used = [each for key in keys if (each := replicate.split.candidates.get(key)) and each.share]
    if not used:
        return np.zeros(count)
    if (members := len(used[0].networks)) == 1:
        return np.full(count, np.nan)
    return (members - 1) * np.var(replicate.jackknifed(k, members, targets), axis=0)
