"""The inputs of the published networks."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..data.covariates import Covariates
from .columns import Columns
from .copula import EmpiricalCopula
from .smoother import SplineSmoother

_TRANSFORMERS: dict[str, type[SplineSmoother] | type[EmpiricalCopula]] = {
    "smoothed": SplineSmoother,
    "ranks": EmpiricalCopula,
}


@dataclass(frozen=True)
class PublishedFeatures:
    """One-hot columns in the order given: smoothed across columns, ranked, or left raw."""

    columns: Columns
    transformer: SplineSmoother | EmpiricalCopula | None

    @classmethod
    def learn(cls, covariates: Covariates, inputs: str) -> PublishedFeatures:
        """Learn the encoding from the training rows."""
        if not covariates.columns:
            raise InputError("The published networks need covariates. Use the default `model`.")
        columns = Columns.learn(covariates)
        if len(columns) == 0:
            raise InputError("Every covariate is missing in all training rows. Give others.")
        if inputs == "raw":
            return cls(columns, None)
        return cls(columns, _TRANSFORMERS[inputs]().fit(columns.transform(covariates)))

    def transform(self, covariates: Covariates) -> dict[str, Array]:
        """Return `values`, of shape (rows, columns or coefficients)."""
        values = self.columns.transform(covariates)
        if self.transformer is not None:
            values = self.transformer.transform(values)
        return {"values": values.astype(np.float32)}
