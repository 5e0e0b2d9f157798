"""The columns that regressions adjust for: the covariates as given, their curves and products."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..core.arrays import Array, some_rows
from ..core.rowwise import Rowwise, rowwise
from ..data.covariates import Covariates
from .default import MOST_RAMPED, DefaultFeatures, compressed

COSINES = 4
_MOST_CURVED, _MOST_PAIRED, _MOST_MODIFIERS = 30, 10, 100
_RARE = 0.1
_RANKING_ROWS = 20_000


@dataclass(frozen=True)
class Basis:
    """Functions of the covariates, of shape (rows, columns), for the rows of a fit.

    Attributes
    ----------
    linear
        The covariates as given. Numbers are standardised, and centred indicators span 2.
    scales : (columns,)
        What the model's standardised inputs are multiplied by to give `linear`.
    rare : (columns,)
        Which of them indicate under a tenth of the rows, as the levels of a site do.
    modifiers
        The numbers of the columns of `linear` that may modify an effect.
    curved, curves
        The numbers of the main numeric columns; for each, cosines of its ranks and its square.
    products
        Of every pair among the first of those.
    """

    linear: Array
    scales: Array
    rare: Array
    modifiers: Array
    curved: Array
    curves: Rowwise
    products: Rowwise

    @classmethod
    def of(
        cls, features: DefaultFeatures, covariates: Covariates, labels: Sequence[Array]
    ) -> Basis:
        """Build it. Where there are many covariates, the main ones follow the `labels` most."""
        count, (linear, scales, ranks) = len(covariates), _columns(features, covariates)
        rare = np.einsum("ij,ij->j", linear, linear, dtype=float) < 4 * _RARE * (1 - _RARE) * count
        order = _by_association(linear, ranks, labels)
        curved = order[order < ranks.shape[1]][:_MOST_CURVED]
        curves = rowwise(partial(_curves, curved), linear, ranks)
        products = rowwise(partial(_products, curved[:_MOST_PAIRED]), linear)
        modifiers = np.sort(order[~rare[order]][:_MOST_MODIFIERS])
        return cls(linear, scales, rare, modifiers, curved, curves, products)

    def take(self, rows: Array) -> Basis:
        """Keep some rows."""
        parts = {name: getattr(self, name)[rows] for name in ("linear", "curves", "products")}
        return replace(self, **parts)

    def inputs(self, rows: Array) -> Array:
        """Return some rows' linear inputs of the default model."""
        return compressed(self.linear[rows] / self.scales)

    @cached_property
    def modifying(self) -> Rowwise:
        """The modifiers' columns, in which far values count for less."""
        scales = self.scales[self.modifiers].astype(np.float32)
        return rowwise(partial(_modifying, self.modifiers, scales), self.linear)


def screened(
    features: DefaultFeatures, covariates: Covariates, labels: Sequence[Array]
) -> DefaultFeatures:
    """Keep the ramps of the columns that follow the `labels` most, if there are too many."""
    if len(features.ranks) <= MOST_RAMPED:
        return features
    linear, _, ranks = _columns(features, covariates)
    order = _by_association(linear, ranks, labels)
    return features.with_ramps_of(np.sort(order[order < ranks.shape[1]][:MOST_RAMPED]))


def _columns(features: DefaultFeatures, covariates: Covariates) -> tuple[Array, Array, Array]:
    """Return a basis's `linear` and `scales`, and the ranks of the ramped columns."""
    linear = np.empty((len(covariates), len(features.kept)), np.float32)
    ranks = np.empty((len(covariates), len(features.ranks)), np.float32)
    for rows, standard, rank in features.standardised(covariates):
        linear[rows], ranks[rows] = standard, rank
    numeric = len(features.knots)
    scales = np.append(np.ones(numeric), 2 / np.ptp(linear[:, numeric:], axis=0))
    linear *= scales
    return linear, scales, ranks


def _curves(columns: Array, linear: Array, ranks: Array) -> Array:
    curves = np.empty((len(columns), COSINES + 1, len(linear)), np.float32)
    angles = np.float32(np.pi) * ranks.T[columns]
    for order in range(COSINES):
        curves[:, order] = 2**0.5 * np.cos((order + 1) * angles)
    curves[:, COSINES] = (_soft_clipped(linear.T[columns]) ** 2 - 1) / 2**0.5
    return curves.reshape(len(columns) * (COSINES + 1), len(linear)).T


def _products(columns: Array, linear: Array) -> Array:
    bounded, (first, second) = _soft_clipped(linear.T[columns]), np.triu_indices(len(columns), 1)
    return (bounded[first] * bounded[second]).T


def _modifying(columns: Array, scales: Array, linear: Array) -> Array:
    return compressed(linear[:, columns] / scales) * scales


def cosines(ranks: Array, count: int) -> Array:
    """Return the first orthonormal cosines of ranks on (0, 1), along a new last axis."""
    return 2**0.5 * np.cos(np.pi * ranks[..., None] * np.arange(1, count + 1, dtype=ranks.dtype))


def mid_ranks(values: Array) -> Array:
    """Return ranks on (0, 1), shared between ties."""
    _, position, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - ties / 2)[position] / len(values)


def _soft_clipped(standard: Array) -> Array:
    return standard / np.sqrt(1 + (standard / 5) ** 2)


def _by_association(linear: Array, ranks: Array, labels: Sequence[Array]) -> Array:
    """Order the columns by their rank correlations, and those of their bends, with the labels."""
    rows = some_rows(len(linear), _RANKING_ROWS)
    centred = np.zeros((len(labels), len(rows)))
    for each, values in zip(centred, labels, strict=True):
        known = ~np.isnan(values[rows])
        each[known] = mid_ranks(values[rows][known]) - 0.5
    strength = np.abs(centred @ linear[rows]).sum(axis=0)
    for order in (2, 3):
        bends = np.cos(np.pi * order * ranks[rows])
        strength[: ranks.shape[1]] += np.abs(centred @ bends).sum(axis=0) * 2**0.5 / order
    return np.argsort(-strength, kind="stable")
