"""Boosted trees for the steps that a smooth network misses.

A tree splits only on strong evidence, so where the network is right there are none. Each fold has
three sets: one corrects the base, one corrects the effect, and one replaces the effect.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from .blending import Task

# The chi-square that a split must gain: about what the best of a thousand null splits reaches.
_EVIDENCE = 13.0
_SETTINGS = {
    "objective": "l2",
    "num_leaves": 4,
    "min_data_in_leaf": 20,
    "max_bin": 127,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


@dataclass(frozen=True)
class Trees:
    """One fold's three sets of trees in LightGBM's text form, empty where there are none.

    They predict in units of `scale`.
    """

    base: str = ""
    effect: str = ""
    whole_effect: str = ""
    scale: float = 1.0

    @classmethod
    def grow(
        cls,
        task: Task,
        columns: Array,
        base: Array,
        effect: Array,
        arm: Array,
        *,
        most: int,
        inflation: float,
    ) -> Trees:
        """Boost from a network's fit, base + arm * effect, to its own training rows.

        `inflation` is the number of rows that are worth one independent row.
        """
        slope, curvature = task.newton(base + arm * effect)
        curvature = curvature + 1e-3 * curvature.mean() * task.weights + 1e-300
        # LightGBM works in single precision, so the outcome's units are taken out.
        scale = float(curvature.mean() ** -0.5)
        residual, weights = slope / curvature / scale, curvature * scale**2

        def boost(target: Array, weight: Array, rate: float) -> str:
            return _boost(columns, target, weight, rate, most, _EVIDENCE * inflation)

        for_base = boost(residual, weights, 0.5)
        if not arm.any():
            return cls(for_base, scale=scale)
        residual = (residual - _predict(for_base, columns)) / arm
        for_effect = boost(residual, weights * arm**2, 0.5)
        whole = boost(residual + effect / scale, weights * arm**2, 1.0)
        return cls(for_base, for_effect, whole, scale)

    def candidates(self, columns: Array, base: Array, effect: Array) -> tuple[Array, Array]:
        """Return two candidates for the base and three for the effect, the network's first."""
        for_base, for_effect, whole = (
            self.scale * _predict(text, columns)
            for text in (self.base, self.effect, self.whole_effect)
        )
        return np.stack([base, base + for_base]), np.stack([effect, effect + for_effect, whole])


def has_splits(text: str) -> bool:
    """Say whether a set of trees predicts more than a constant."""
    return re.search(r"^split_feature=\d", text, re.MULTILINE) is not None


def _boost(
    columns: Array, target: Array, weights: Array, rate: float, most: int, evidence: float
) -> str:
    import lightgbm

    settings = _SETTINGS | {
        "learning_rate": rate,
        "min_gain_to_split": evidence,
        "lambda_l2": 5 * weights.mean(),
    }
    booster = lightgbm.Booster(
        settings, lightgbm.Dataset(columns, target, weight=weights, params=settings)
    )
    for _ in range(most):
        if booster.update():
            break
    return booster.model_to_string()


@lru_cache(maxsize=256)
def _booster(text: str) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=text)


def _predict(text: str, columns: Array) -> Array:
    return _booster(text).predict(columns, num_threads=1) if text else np.zeros(len(columns))
