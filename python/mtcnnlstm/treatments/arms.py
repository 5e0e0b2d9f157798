"""Any number of arms, which results call by their own labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..data.columns import column, kind_of, labels, refuse_near_twins, value_label
from ..data.vocabulary import reads_as_control
from .base import refuse_gaps
from .labelled import ARMS, Labelled

MOST_ARMS = 12


@dataclass(frozen=True)
class Arms:
    """A treatment with several arms, each of which is compared with a reference.

    Parameters
    ----------
    name
        The column, with 2 to 12 values.
    reference
        The label of the reference arm. By default a categorical's first used level, or the least
        number. Among text it is the one label that reads as a control, or else the first in the
        alphabet. Results name it, and with three or more arms the fit does not depend on it.

    Examples
    --------
    >>> from mtcnnlstm import Continuous, fit_mtcnnlstm
    >>> trial = study.data.assign(rx=["none", "diet", "drug", "none"] * 125)
    >>> fit = fit_mtcnnlstm(trial, Continuous("y1"), Arms("rx", reference="none"), "x1", seed=1)
    >>> fit.ate(pairs="all")[["arm", "reference"]].to_numpy().tolist()
    [['diet', 'none'], ['drug', 'none'], ['drug', 'diet']]
    >>> fit.cate(trial.head(2), arm="drug").shape
    (2, 1)
    """

    name: str
    reference: Any = None

    def learn(self, data: pd.DataFrame, weights: Array) -> tuple[NamedArms, Array]:
        """Find the arms, and return each row's."""
        series = column(data, self.name)
        found = NamedArms.of(series, "treatment")
        if not 2 <= len(found.labels) <= MOST_ARMS:
            raise InputError(
                f"The treatment '{self.name}' must have 2 to {MOST_ARMS} arms, but has "
                f"{len(found.labels):,}: {listing(found.labels)}. Check the column, merge arms, "
                "or make it a dose."
            )
        controls = np.flatnonzero(list(map(reads_as_control, found.arm_names)))
        ordered = isinstance(series.dtype, pd.CategoricalDtype) or kind_of(series) == "number"
        reference = int(controls[0]) if len(controls) == 1 and not ordered else 0
        if self.reference is not None:
            reference = found.position(self.reference, "reference")
        arms = found.against(reference)
        return arms, arms.arms_in(series, "")


@dataclass(frozen=True, eq=False)
class NamedArms(Labelled):
    """`values` are the labels in the column's own type."""

    values: tuple[Any, ...] = ()

    @classmethod
    def of(cls, series: pd.Series, role: str) -> NamedArms:
        """List a column's values, in its own order."""
        codes, levels = labels(series)
        refuse_gaps(codes < 0, str(series.name), role)
        refuse_near_twins(series.name, levels)
        values = series.iloc[np.unique(codes, return_index=True)[1]].tolist()
        order = np.argsort(values) if kind_of(series) == "number" else range(len(levels))
        spelled = tuple(levels[j] for j in order)
        words = tuple(value_label(series, level) for level in spelled)
        own = tuple(values[j] if isinstance(values[j], int | float) else levels[j] for j in order)
        return cls(str(series.name), spelled, None if words == spelled else words, 0, own)

    def against(self, reference: int) -> NamedArms:
        """Choose the reference. Of two arms it comes first, as the control arm does."""
        if len(self.labels) > 2 or not reference:
            return NamedArms(self.name, self.labels, self.value_labels, reference, self.values)
        words = self.value_labels and self.value_labels[::-1]
        return NamedArms(self.name, self.labels[::-1], words, 0, self.values[::-1])

    @property
    def description(self) -> str:
        others = listing((self.arm_names[arm] for _, arm in self.pairs()), MOST_ARMS)
        return f"Treatment '{self.name}': {others} against '{self.arm_names[self.reference]}'"

    @property
    def stratum_names(self) -> Sequence[Any]:
        return self.value_labels or self.values

    def phrase(self, stratum: int) -> str:
        return f"arm '{self.arm_names[stratum]}'"

    def checked_target(self, target: Any) -> str:
        if target not in ("all", "overlap") and (number := self.numbered(target)) is not None:
            return f"arm {self.arm_names[number]}"
        if not isinstance(target, str) or target not in self.targets:
            raise InputError(
                f"`target` must be {listing(self.targets)}, or the arm whose people to average "
                f"over, {listing(self.arm_names, MOST_ARMS)}; not {target!r}."
            )
        return target

    def _targeted(self, target: str) -> int:
        return ARMS.index(target) if target in ARMS else self.arm_names.index(target[len("arm ") :])
