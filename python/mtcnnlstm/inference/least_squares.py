"""Least squares, with a covariance that allows for unequal variances and clusters."""

import numpy as np
from scipy.linalg import lapack

from ..core.arrays import Array
from .estimates import Estimates, degrees_of_freedom, effective_size

# A row or cluster that alone decides a coefficient has a leverage of 1 and a residual of 0.
_WHOLE = 1 + 1e-8


def independent_columns(design: Array, weights: Array) -> Array:
    """Mark the columns that are not combinations of earlier ones."""
    left = design.T @ (weights[:, None] * design)
    sizes, kept = np.diag(left).copy(), np.zeros(design.shape[1], dtype=bool)
    for j in range(len(kept)):
        if left[j, j] > 1e-9 * sizes[j]:
            kept[j] = True
            left[j:, j:] -= np.outer(left[j:, j], left[j, j:] / left[j, j])
    return kept


def regress(design: Array, values: Array, weights: Array, clusters: Array | None) -> Estimates:
    """Fit weighted least squares of full rank, with the HC3 covariance or its clustered form."""
    root, width = np.sqrt(weights), design.shape[1]
    # This QR decomposition is several times as fast as NumPy's on many rows.
    factored = lapack.dgeqrt(min(width, 32), weighted := root[:, None] * design)[0]
    back = np.linalg.inv(np.triu(factored[:width]))
    basis = weighted @ back
    rotated = basis.T @ (root * values)
    changes = _left_out(basis, root * values - basis @ rotated, clusters) @ back.T
    df = [degrees_of_freedom(each, clusters) for each in back @ basis.T]
    # Heavy tails, as of counts, make a variance less certain than the design alone says.
    seen = [2 * effective_size(each**2) if each.any() else np.inf for each in changes.T]
    return Estimates(back @ rotated, changes.T @ changes, np.minimum(df, seen))


def _left_out(basis: Array, residual: Array, clusters: Array | None) -> Array:
    """Return the change in the coefficients of an orthonormal basis as each unit is left out."""
    if clusters is None:
        return basis * (residual / (_WHOLE - np.sum(basis**2, axis=1)))[:, None]
    sizes, width, changes = np.bincount(clusters)[clusters], basis.shape[1], []
    order = np.lexsort((clusters, sizes))
    for same_size in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        rows = same_size.reshape(-1, sizes[same_size[0]])
        block, left = basis[rows], residual[rows][..., None]
        turned = block.transpose(0, 2, 1)
        # Two forms of one solution; the smaller system keeps the work linear in rows.
        if rows.shape[1] < width:
            change = turned @ np.linalg.solve(_WHOLE * np.eye(rows.shape[1]) - block @ turned, left)
        else:
            change = np.linalg.solve(_WHOLE * np.eye(width) - turned @ block, turned @ left)
        changes.append(change[..., 0])
    return np.concatenate(changes)
