"""What every kind of treatment provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError
from ..data.columns import column, refuse_rows
from ..data.observed import Values
from ..features.coding import Coding
from ..learners.likelihoods import Likelihood

TWO_ARMS, SEVERAL_ARMS, DOSE, INSTRUMENT = DESIGNS = (
    "two arms",
    "three or more arms",
    "a dose",
    "an instrument",
)


@dataclass(frozen=True)
class Contrasts:
    """Effects as `weights` of shape (effects, arms), and the columns that name each in a table.

    `description` says what is compared, if the treatment's own does not.
    """

    weights: Array
    labels: pd.DataFrame
    description: str | None = None

    @classmethod
    def single(cls, weights: Array, description: str | None = None) -> Contrasts:
        """Make one effect, which needs no name."""
        return cls(weights[None], pd.DataFrame(index=[0]), description)

    def __len__(self) -> int:
        return len(self.weights)


@dataclass(frozen=True, eq=False)
class Treatment(ABC):
    """The column that puts each row in an arm, and how the arms are coded, named and compared.

    Arms are numbered from 0. Those of a dose are the points of a grid, and a row may lie between
    two of them.
    """

    name: str

    @property
    @abstractmethod
    def design(self) -> str:
        """One of `DESIGNS`."""

    @property
    @abstractmethod
    def coding(self) -> Coding:
        """What models read of each arm."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What is compared, in a line."""

    @property
    def names(self) -> dict[str, str]:
        """What a result records about it."""
        return {"treatment": self.name, "description": self.description}

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that record it."""
        return (self.name,)

    @property
    def compared(self) -> Treatment:
        """The treatment whose effects are estimated, which an instrument is not."""
        return self

    @abstractmethod
    def arms_in(self, series: pd.Series, remedy: str) -> Array:
        """Number the arms that a column of its values names."""

    @abstractmethod
    def position(self, arm: object) -> float:
        """Return the number of the arm that a user names."""

    def read(self, data: pd.DataFrame) -> Array:
        """Return each row's arm, in new rows, which may all be in one arm."""
        if self.name not in data.columns:
            raise InputError(
                f"The data has no column '{self.name}', the treatment. Add it, or choose an `arm`."
            )
        return self.arms_in(column(data, self.name), "Recode it, or choose an `arm`.")

    def strata(self, assigned: Array) -> Array:
        """Number each row's part of the study. Every part must hold enough rows and events."""
        return assigned

    @property
    @abstractmethod
    def stratum_names(self) -> Sequence[Any]:
        """What the column `arm` of a result calls each of the `strata`."""

    @abstractmethod
    def phrase(self, stratum: int) -> str:
        """Name one of the `strata` in a sentence, to follow "the"."""

    @abstractmethod
    def assignment(self, assigned: Array) -> list[tuple[Likelihood, Values]]:
        """List what its models predict from the covariates: each modified code."""

    def known_propensities(self, data: pd.DataFrame, given: object) -> Array:
        """Read each row's probability of each arm."""
        raise InputError(f"A fit with {self.design} takes no `propensity`. Leave it out.")

    @abstractmethod
    def contrasts(self, pairs: str = "reference") -> Contrasts:
        """Return the effects that `ate` reports."""

    @abstractmethod
    def chosen(self, arm: object = None, doses: Any = None) -> Contrasts:
        """Return the effect that a user names, or without any all the default ones."""

    def contrast_influence(self, means: Array, assigned: Array, weights: Array) -> Array | None:
        """Return each row's part in the effects of some arm means, if the rows define those."""
        return None

    def resampled(self, assigned: Array, weights: Array) -> Treatment:
        """Return it with the contrasts that other rows would define."""
        return self

    @property
    def targets(self) -> Sequence[Any]:
        """Whom effects can be averaged over."""
        return ("all",)

    @abstractmethod
    def checked_target(self, target: Any) -> str:
        """Return a user's target as `population` takes it."""

    def population(self, target: str, propensities: Array) -> Array:
        """Return the weight that a target gives to people with these propensities."""
        return np.ones(len(propensities))

    def membership(self, target: str, propensities: Array, assigned: Array) -> Array:
        """Return each row's stand-in for `population`, which small errors in those do not move."""
        return np.ones(len(assigned))

    def require(self, result: str, designs: Sequence[str]) -> None:
        """Refuse a result that is not for this design."""
        if self.design not in designs:
            raise InputError(
                f"{result} is not for a fit with {self.design}: it needs {' or '.join(designs)}."
                f"{_INSTEAD.get(self.design, '')}"
            )


_INSTEAD = {
    DOSE: " See dose_response(), ate() and cate().",
    INSTRUMENT: " See ate(), cate(), compliers() and intention_to_treat().",
}


def refuse_gaps(missing: Array, name: str, role: str = "treatment") -> None:
    """Refuse rows whose arm is not known."""
    remedy = f"Remove those rows, or fill in their {role}."
    refuse_rows(missing, name, f"(the {role}) is missing", remedy)
