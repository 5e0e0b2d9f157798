"""A plain column with two values: a control arm and a treated one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice
from ..data.columns import column, labels, refuse_near_twins, value_label
from ..data.indicators import indicator, is_numbered, meaning
from ..data.vocabulary import reads_as_control
from .base import Contrasts, refuse_gaps
from .labelled import ARMS, Labelled


@dataclass(frozen=True, eq=False)
class TwoArms(Labelled):
    """Results call the arms "control" and "treated"."""

    @classmethod
    def learn(cls, data: pd.DataFrame, name: str, treated: object) -> tuple[TwoArms, Array]:
        """Find the arms, and return each row's."""
        series = column(data, name)
        if len(seen := labels(series)[1]) > 2 and None in map(meaning, seen):
            refuse_near_twins(name, seen)
            raise InputError(
                f"The treatment '{name}' must have two values, but has {len(seen):,}: "
                f"{listing(seen)}. If one is a slip, recode it. For several arms give "
                f'Arms("{name}", reference=...), and for a dose Dose("{name}"); in R, arms() and '
                "dose()."
            )
        remedy = "Name the treated arm with `treated`."
        values, levels = indicator(series, treated, "treatment", remedy)
        refuse_gaps(np.isnan(values), name)
        words = value_label(series, levels[0]), value_label(series, levels[1])
        if treated is None and (doubt := _doubt(levels, words)):
            raise InputError(
                f"The treatment '{name}' {doubt}. Name the treated arm, as in "
                f'`treated="{words[0]}"` or `treated="{words[1]}"`.'
            )
        return cls(name, levels, None if words == levels else words), values.astype(int)

    @property
    def description(self) -> str:
        control, treated = self.arm_names
        return f"Treatment '{self.name}': treated is '{treated}', control is '{control}'"

    @property
    def names(self) -> dict[str, str]:
        return {"treatment": self.name, **dict(zip(ARMS, self.arm_names, strict=True))}

    @property
    def stratum_names(self) -> Sequence[str]:
        return ARMS

    def phrase(self, stratum: int) -> str:
        return f"{ARMS[stratum]} arm"

    def position(self, arm: object, argument: str = "arm") -> int:
        if isinstance(arm, str) or not np.isscalar(arm) or arm not in (0, 1):
            require_choice(argument, arm, ARMS)
        side = int(arm in (1, "treated"))
        if not isinstance(arm, str) and meaning(self.labels[1 - side]) == side:
            raise InputError(
                f"`{argument}` is {arm}, which in '{self.name}' labels the {ARMS[1 - side]} arm. "
                "Give 'treated' or 'control'."
            )
        return side

    def _contrasts(self, pairs: Sequence[tuple[int, int]]) -> Contrasts:
        return Contrasts.single(np.array([-1.0, 1]))


def _doubt(codes: tuple[str, str], words: tuple[str, str]) -> str | None:
    """Give any reason to think that the arm taken as treated, the second, is the control."""
    if is_numbered(*codes):
        return f"is coded 1 and {codes[0]}, and either could be the treated arm"
    control, treated = words
    added_to_control = reads_as_control(control) and ("+" in treated or " plus " in treated.lower())
    if reads_as_control(treated) and not added_to_control:
        return f"would have '{treated}' as its treated arm, which reads as a control"
    return None
