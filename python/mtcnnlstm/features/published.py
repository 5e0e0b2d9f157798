"""The inputs of the published networks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..inputs.covariates import Covariates
from .columns import Columns


@dataclass(frozen=True)
class PublishedFeatures:
    """One-hot columns in the order given."""

    columns: Columns

    @classmethod
    def learn(cls, covariates: Covariates, inputs: str) -> PublishedFeatures:
        """Learn the encoding from the training rows."""
        if inputs != "raw":
            raise NotImplementedError(inputs)
        return cls(Columns.learn(covariates))

    def transform(self, covariates: Covariates) -> dict[str, Array]:
        """Return `values`, of shape (rows, columns)."""
        return {"values": self.columns.transform(covariates).astype(np.float32)}
