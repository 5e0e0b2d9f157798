"""Boosted trees for the steps that a smooth network misses.

A tree splits only on strong evidence, so where the network is right there are none. Each fold has
three kinds of set: one corrects the base, one corrects an effect, and one replaces it. LightGBM
grows them, and NumPy alone predicts from them.
"""

import re
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from types import ModuleType

import numpy as np

from ..core.arrays import Array, chunks
from ..core.garbage import uncollected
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
    """One fold's sets of trees, in units of `scale`. Each modified code has its own effect."""

    base: Leaves
    effect: tuple[Leaves, ...]
    whole_effect: tuple[Leaves, ...]
    scale: float

    @classmethod
    def grow(
        cls,
        task: Task,
        boosting: Boosting,
        base: Array,
        effect: Array,
        codes: Array,
        inflation: float,
    ) -> Trees:
        """Boost from a network's fit, base + codes @ effect, to its own training rows.

        `inflation` is the number of rows that are worth one independent row.
        """
        gradient, hessian = task.newton(base + np.sum(codes * effect, axis=1))
        hessian = hessian + 1e-3 * hessian.mean() * task.weights + 1e-300
        # LightGBM works in single precision, so the outcome's units are taken out.
        scale = float(hessian.mean() ** -0.5)
        residual, weights = gradient / hessian / scale, hessian * scale**2
        columns, boost = boosting.columns, partial(boosting.grow, evidence=_EVIDENCE * inflation)
        for_base = boost(residual, weights, 0.5)
        residual = residual - for_base.predict(columns)
        modified = task.coding.modified * task.given_treatment

        def in_turn(replaced: Array, learning_rate: float) -> tuple[Leaves, ...]:
            """The effect that varies most comes last, and takes up what the others leave."""
            left, grown = residual, {}
            for j in np.argsort(effect[:, :modified].var(axis=0), kind="stable"):
                code, left = codes[:, j], left + codes[:, j] * replaced[:, j]
                values = np.divide(left, code, np.zeros(len(left)), where=np.abs(code) > 1e-6)
                grown[j] = boost(values, weights * code**2, learning_rate)
                left = left - code * grown[j].predict(columns)
            return tuple(grown[j] for j in range(modified))

        return cls(for_base, in_turn(0 * effect, 0.5), in_turn(effect / scale, 1.0), scale)

    @property
    def has_splits(self) -> list[bool]:
        """Whether those that correct the effects predict more than constants, and the others."""
        return [any(each.has_splits for each in sets) for sets in (self.effect, self.whole_effect)]

    def candidates(self, columns: Array, base: Array, effect: Array) -> tuple[Array, Array]:
        """Return two candidates for the base and three for the effects, the network's first."""
        effects = np.stack([effect] * 3)
        for j, (correcting, whole) in enumerate(zip(self.effect, self.whole_effect, strict=True)):
            effects[1, :, j] += self.scale * correcting.predict(columns)
            effects[2, :, j] = self.scale * whole.predict(columns)
        return np.stack([base, base + self.scale * self.base.predict(columns)]), effects


def import_lightgbm() -> ModuleType:
    """Import it, which needs a library that its wheels do not bring."""
    try:
        with nullcontext() if "lightgbm" in sys.modules else uncollected():
            import lightgbm
    except OSError as error:
        raise ImportError(
            "LightGBM could not load its OpenMP library. Install that: `brew install libomp` on "
            f"macOS, or the package libgomp1 on Debian. The cause was: {error}"
        ) from error
    return lightgbm


class Boosting:
    """Grows at `most` so many trees on some columns, which it bins once. It serves one thread."""

    def __init__(self, columns: Array, most: int) -> None:
        self.columns, self.most, labels = columns, most, np.zeros(len(columns))
        self._binned = import_lightgbm().Dataset(columns, labels, params=_SETTINGS).construct()

    def grow(self, values: Array, weights: Array, learning_rate: float, evidence: float) -> Leaves:
        """Fit the values by splits that each cut the squares by `evidence`."""
        self._binned.set_field("label", values).set_field("weight", weights)
        settings = {
            "learning_rate": learning_rate,
            "min_gain_to_split": evidence,
            "lambda_l2": 5 * weights.mean(),
        }
        booster = import_lightgbm().Booster(_SETTINGS | settings, self._binned)
        for _ in range(self.most):
            if booster.update():
                break
        return Leaves.parse(booster.model_to_string())
