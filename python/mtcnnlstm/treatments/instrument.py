"""A treatment with an instrument. Models take the instrument's two values as their arms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..data.columns import column, label, labels
from ..data.indicators import meaning
from .arms import NamedArms
from .base import INSTRUMENT, Treatment
from .two_arms import TwoArms


@dataclass(frozen=True, eq=False)
class Instrument(NamedArms):
    """An offer, which is its second value, of a `treatment` that people may or may not take."""

    treatment: TwoArms = field(kw_only=True)

    @classmethod
    def learn(
        cls, data: pd.DataFrame, name: str, treatment: TwoArms, uptake: Array
    ) -> tuple[Instrument, Array]:
        """Find its values, and return each row's.

        The offer is 1, true or yes, and failing that the value under which more are treated.
        Effects on compliers are the same either way.
        """
        series = column(data, name)
        if len(seen := labels(series)[1]) > 2 and None not in map(meaning, seen):
            series = series.map(label).map(meaning)  # Several spellings of yes and no.
        found = NamedArms.of(series, "instrument")
        meanings = list(map(meaning, found.arm_names))
        if len(found.labels) != 2:
            raise InputError(
                f"The instrument '{name}' must have two values, but has {len(found.labels):,}: "
                f"{listing(found.labels)}. Recode it as 1 for an offer of the treatment, else 0."
            )
        second = found.arms_in(series, "") == 1
        reference = int(uptake[second].mean() < uptake[~second].mean())
        own = found.against(meanings.index(0) if set(meanings) == {0, 1} else reference)
        instrument = cls(name, own.labels, own.value_labels, 0, own.values, treatment=treatment)
        return instrument, instrument.arms_in(series, "")

    @property
    def design(self) -> str:
        return INSTRUMENT

    @property
    def description(self) -> str:
        return f"{self.treatment.description}; instrument '{self.name}'"

    @property
    def names(self) -> dict[str, str]:
        return self.treatment.names | {"instrument": self.name, "description": self.description}

    @property
    def columns(self) -> tuple[str, ...]:
        return self.name, self.treatment.name

    @property
    def compared(self) -> Treatment:
        return self.treatment

    def read(self, data: pd.DataFrame) -> Array:
        return self.arms_in(column(data, self.name), "Recode it.")

    def phrase(self, stratum: int) -> str:
        return f"group whose '{self.name}' is '{self.arm_names[stratum]}'"

    @property
    def targets(self) -> Sequence[Any]:
        return ("all",)

    def checked_target(self, target: Any) -> str:
        if not isinstance(target, str) or target != "all":
            raise InputError(
                f"An instrument gives the effect on compliers, and not on `target` {target!r}. "
                "Leave it out."
            )
        return target


def uptake_cells(offered: Array, uptake: Array, fewest: int = 20) -> Array:
    """Number the groups by offer and uptake, in a table of shape (2, 2).

    A group of too few rows to model joins the one that has the same uptake.
    """
    counts = np.bincount(2 * offered + uptake, minlength=4).reshape(2, 2)
    owners = np.where(counts < fewest, counts.argmax(axis=0), np.arange(2)[:, None])
    return np.unique(2 * owners + np.arange(2), return_inverse=True)[1].reshape(2, 2)
