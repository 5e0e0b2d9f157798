"""Boosted trees for the steps that a smooth network misses.

A tree splits only on strong evidence, so where the network is right there are none. Each fold has
three sets: one corrects the base, one corrects the effect, and one replaces the effect. LightGBM
grows them, and NumPy alone predicts from them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..core.arrays import Array, chunks
from .tasks import Task

# The chi-square that a split must gain: about what the best of a thousand null splits reaches.
_EVIDENCE = 13.0
_LEAVES = 4
_SETTINGS = {
    "objective": "l2",
    "num_leaves": _LEAVES,
    "min_data_in_leaf": 20,
    "max_bin": 127,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


@dataclass(frozen=True)
class Leaves:
    """The leaves of a set of trees. A row gets the sum of the values of those that hold it.

    Attributes
    ----------
    columns, lower, upper : (leaves, conditions)
        A leaf holds the rows with lower < column <= upper in all its conditions.
    values : (leaves,)
    """

    columns: Array
    lower: Array
    upper: Array
    values: Array

    @classmethod
    def grow(
        cls, columns: Array, values: Array, weights: Array, step: float, most: int, evidence: float
    ) -> Leaves:
        """Boost at `most` so many trees, whose splits must cut the squares by `evidence`."""
        return cls.parse(_boost(columns, values, weights, step, most, evidence))

    @classmethod
    def parse(cls, text: str) -> Leaves:
        """Read LightGBM's text form of a model, or "" for none."""
        conditions, values = [], []
        for block in text.partition("end of trees")[0].split("\nTree=")[1:]:
            tree = {key: items.split() for key, items in re.findall(r"^(\w+)=(.*)", block, re.M)}
            paths: list[tuple[int, list]] = [(0 if tree["split_feature"] else -1, [])]
            for node, path in paths:
                if node < 0:
                    conditions.append(path + [(0, -np.inf, np.inf)] * (_LEAVES - 1 - len(path)))
                    values.append(float(tree["leaf_value"][~node]))
                    continue
                column, cut = int(tree["split_feature"][node]), float(tree["threshold"][node])
                paths.append((int(tree["left_child"][node]), [*path, (column, -np.inf, cut)]))
                paths.append((int(tree["right_child"][node]), [*path, (column, cut, np.inf)]))
        columns, lower, upper = np.reshape(conditions, (-1, _LEAVES - 1, 3)).transpose(2, 0, 1)
        return cls(columns.astype(int), lower, upper, np.array(values))

    @property
    def has_splits(self) -> bool:
        """Whether it predicts more than a constant."""
        return bool(np.isfinite(self.upper).any())

    def predict(self, inputs: Array) -> Array:
        """Return each row's sum."""
        if not self.has_splits:
            return np.full(len(inputs), self.values.sum())
        parts = []
        for rows in chunks(len(inputs), 1024):
            values = np.ascontiguousarray(inputs[rows].T)[self.columns]
            inside = (self.lower[..., None] < values) & (values <= self.upper[..., None])
            parts.append(self.values @ reduce(np.logical_and, inside.swapaxes(0, 1)))
        return np.concatenate(parts)


@dataclass(frozen=True)
class Trees:
    """One fold's three sets of trees, which predict in units of `scale`."""

    base: Leaves
    effect: Leaves
    whole_effect: Leaves
    scale: float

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
        gradient, hessian = task.newton(base + arm * effect)
        hessian = hessian + 1e-3 * hessian.mean() * task.weights + 1e-300
        # LightGBM works in single precision, so the outcome's units are taken out.
        scale = float(hessian.mean() ** -0.5)
        residual, weights = gradient / hessian / scale, hessian * scale**2

        def boost(values: Array, weight: Array, learning_rate: float) -> Leaves:
            return Leaves.grow(columns, values, weight, learning_rate, most, _EVIDENCE * inflation)

        for_base = boost(residual, weights, 0.5)
        if not arm.any():
            return cls(for_base, Leaves.parse(""), Leaves.parse(""), scale)
        residual = (residual - for_base.predict(columns)) / arm
        for_effect = boost(residual, weights * arm**2, 0.5)
        whole = boost(residual + effect / scale, weights * arm**2, 1.0)
        return cls(for_base, for_effect, whole, scale)

    def candidates(self, columns: Array, base: Array, effect: Array) -> tuple[Array, Array]:
        """Return two candidates for the base and three for the effect, the network's first."""
        for_base, for_effect, whole = (
            self.scale * each.predict(columns)
            for each in (self.base, self.effect, self.whole_effect)
        )
        return np.stack([base, base + for_base]), np.stack([effect, effect + for_effect, whole])


def _boost(
    columns: Array, values: Array, weights: Array, learning_rate: float, most: int, evidence: float
) -> str:
    import lightgbm

    settings = _SETTINGS | {
        "learning_rate": learning_rate,
        "min_gain_to_split": evidence,
        "lambda_l2": 5 * weights.mean(),
    }
    booster = lightgbm.Booster(
        settings, lightgbm.Dataset(columns, values, weight=weights, params=settings)
    )
    for _ in range(most):
        if booster.update():
            break
    return booster.model_to_string()
