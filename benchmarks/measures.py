"""The error measure that every method is judged by."""

import numpy as np
from numpy.typing import ArrayLike


def root_pehe(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Return the root mean squared error of individual effects."""
    return float(np.sqrt(np.mean((np.asarray(predicted) - np.asarray(truth)) ** 2)))
