"""A measured history as one covariate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from .columns import column, numbers


@dataclass(frozen=True)
class Trajectory:
    """Readings of one quantity before treatment, a column for each time."""

    name: str
    columns: Sequence[str]
    times: Sequence[float]

    def read(self, data: pd.DataFrame) -> Array:
        """Return the readings, of shape (rows, times), with NaN where there is none."""
        return np.column_stack([numbers(column(data, name)) for name in self.columns])
