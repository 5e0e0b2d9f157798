"""The treatment: its arms, how they are coded and compared, and whom effects are averaged over."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice
from ..data.columns import column, label, labels, refuse_rows, value_label
from ..data.indicators import indicator, is_numbered, meaning
from ..data.observed import Values
from ..data.vocabulary import reads_as_control
from ..learners.likelihoods import Bernoulli, Likelihood

ARMS = ("control", "treated")
TARGETS = ("all", "treated", "control", "overlap")


@dataclass(frozen=True)
class Treatment:
    """The treatment column, and the labels of the control and the treated arm.

    `value_labels` are the words that a labelled column from R has for those two codes.
    """

    name: str
    labels: tuple[str, str]
    value_labels: tuple[str, str] | None = None

    @property
    def arm_names(self) -> tuple[str, str]:
        """What results call the control and the treated arm."""
        return self.value_labels or self.labels

    @property
    def description(self) -> str:
        """Which arm is which, in a line."""
        control, treated = self.arm_names
        return f"Treatment '{self.name}': treated is '{treated}', control is '{control}'"

    def read(self, data: pd.DataFrame) -> Array:
        """Return each row's arm, 0 or 1, in new rows, which may all be in one arm."""
        if self.name not in data.columns:
            raise InputError(
                f"The data has no column '{self.name}', the treatment. Add it, or choose an `arm`."
            )
        return self.arms_in(column(data, self.name), "Recode it, or choose an `arm`.")

    def arms_in(self, series: pd.Series, remedy: str) -> Array:
        """Number the arms that a column of this treatment's labels names."""
        codes, levels = labels(series)
        known, spelled = pd.Index(map(label, self.labels)), pd.Index(levels)
        if {meaning(name) for name in self.labels} == {0, 1}:  # Any spelling of yes and no.
            known, spelled = known.map(meaning), spelled.map(meaning)
        arms = known.get_indexer(spelled)
        if (arms < 0).any():
            raise InputError(
                f"Column '{series.name}' must be one of {listing(self.labels)} in every row, "
                f"but holds {listing(np.array(levels)[arms < 0])}. {remedy}"
            )
        refuse_rows(codes < 0, series.name, "is missing", remedy)
        return arms[codes]

    @classmethod
    def learn(cls, data: pd.DataFrame, name: str, treated: object) -> tuple[Treatment, Array]:
        """Find the arms, and return each row's."""
        remedy = "Name the treated arm with `treated`."
        series = column(data, name)
        values, levels = indicator(series, treated, "treatment", remedy)
        refuse_rows(
            np.isnan(values),
            name,
            "(the treatment) is missing",
            "Remove those rows, or fill in their treatment.",
        )
        words = value_label(series, levels[0]), value_label(series, levels[1])
        if treated is None and (doubt := _doubt(levels, words)):
            raise InputError(
                f"The treatment '{name}' {doubt}. Name the treated arm, as in "
                f'`treated="{words[0]}"` or `treated="{words[1]}"`.'
            )
        return cls(name, levels, None if words == levels else words), values.astype(int)

    def position(self, arm: object) -> int:
        """Return the number of the arm that a user names."""
        if isinstance(arm, str) or not np.isscalar(arm) or arm not in (0, 1):
            require_choice("arm", arm, ARMS)
        side = int(arm in (1, "treated"))
        if not isinstance(arm, str) and meaning(self.labels[1 - side]) == side:
            raise InputError(
                f"`arm` is {arm}, which in '{self.name}' labels the {ARMS[1 - side]} arm. "
                "Give 'treated' or 'control'."
            )
        return side

    def assignment(self, treated: Array) -> tuple[Likelihood, Values]:
        """Return what the model of the propensity predicts."""
        return Bernoulli(), Values(treated * 1.0)

    def centred(self, treated: Array, weights: Array) -> Array:
        """Return each arm's code, such that the rows' codes average to zero."""
        return np.arange(len(self.labels)) - np.average(treated, weights=weights)

    def effect(self, by_arm: Array) -> Array:
        """Compare the arms along the last axis."""
        return by_arm[..., 1] - by_arm[..., 0]

    def population(self, target: str, propensity: Array) -> Array:
        """Return the weight that a target gives to people with each propensity."""
        require_choice("target", target, TARGETS)
        e = propensity
        return {"all": 1 + 0 * e, "treated": e, "control": 1 - e, "overlap": e * (1 - e)}[target]

    def membership(self, target: str, propensity: Array, treated: Array) -> Array:
        """Return each row's stand-in for `population`, which a small error in e does not move.

        It is z for the treated, and (z - e)^2 for the overlap population.
        """
        if target == "overlap":
            return (treated - propensity) ** 2
        return self.population(target, treated)


def _doubt(codes: tuple[str, str], words: tuple[str, str]) -> str | None:
    """Give any reason to think that the arm taken as treated, the second, is the control."""
    if is_numbered(*codes):
        return f"is coded 1 and {codes[0]}, and either could be the treated arm"
    control, treated = words
    added_to_control = reads_as_control(control) and ("+" in treated or " plus " in treated.lower())
    if reads_as_control(treated) and not added_to_control:
        return f"would have '{treated}' as its treated arm, which reads as a control"
    return None
