"""What treatments with separate, labelled arms share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array, own_arm
from ..core.errors import InputError, listing, require_choice, rows
from ..data.columns import column, label, labels, numbers, refuse_rows
from ..data.indicators import meaning
from ..data.observed import Values
from ..features.coding import Coding
from ..learners.likelihoods import Bernoulli, Likelihood
from .base import SEVERAL_ARMS, TWO_ARMS, Contrasts, Treatment

ARMS = ("control", "treated")
# Three times 0.33 is meant as 1.
_ROUNDED = 0.021


@dataclass(frozen=True, eq=False)
class Labelled(Treatment):
    """The arms' `labels`, and any words that a labelled column from R has for them.

    Effects compare the other arms with the one numbered `reference`.
    """

    labels: tuple[str, ...]
    value_labels: tuple[str, ...] | None = None
    reference: int = 0

    @property
    def design(self) -> str:
        return TWO_ARMS if len(self.labels) == 2 else SEVERAL_ARMS

    @cached_property
    def coding(self) -> Coding:
        return Coding.of_arms(len(self.labels))

    @property
    def arm_names(self) -> tuple[str, ...]:
        """What text calls each arm."""
        return self.value_labels or self.labels

    def arms_in(self, series: pd.Series, remedy: str) -> Array:
        codes, levels = labels(series)
        known, spelled = pd.Index(map(label, self.labels)), pd.Index(levels)
        if sorted(map(str, map(meaning, self.labels))) == ["0", "1"]:  # Any spelling of yes and no.
            known, spelled = known.map(meaning), spelled.map(meaning)
        arms = known.get_indexer(spelled)
        if (arms < 0).any():
            raise InputError(
                f"Column '{series.name}' must be one of {listing(self.labels, 20)} in every row, "
                f"but holds {listing(np.array(levels)[arms < 0])}. {remedy}"
            )
        refuse_rows(codes < 0, series.name, "is missing", remedy)
        return arms[codes]

    def numbered(self, arm: object) -> int | None:
        """Return the number of the arm with this label, if there is one."""
        if not np.isscalar(arm):
            return None
        names = self.labels if label(arm) in self.labels else self.arm_names
        if label(arm) in names:
            return names.index(label(arm))
        meanings = list(map(meaning, self.labels))  # R's TRUE is Python's True.
        wanted = meaning(label(arm))
        return (
            meanings.index(wanted)
            if wanted is not None and None not in meanings and wanted in meanings
            else None
        )

    def position(self, arm: object, argument: str = "arm") -> int:
        if (number := self.numbered(arm)) is None:
            raise InputError(
                f"`{argument}` must name an arm of '{self.name}', {listing(self.arm_names, 20)}, "
                f"not {arm!r}."
            )
        return number

    def assignment(self, assigned: Array) -> list[tuple[Likelihood, Values]]:
        arms = range(len(self.labels))[-self.coding.modified :]
        return [(Bernoulli(), Values((assigned == arm) * 1.0)) for arm in arms]

    def known_propensities(self, data: pd.DataFrame, given: object) -> Array:
        count = len(self.labels)
        if isinstance(given, pd.Series) and len(given) == count:
            given = given.to_dict()
        if isinstance(given, Mapping):
            by_arm = {self.numbered(arm): each for arm, each in given.items()}
            if by_arm.keys() != set(range(count)) or len(given) != count:
                raise InputError(
                    f"`propensity` must give a probability, or a column of them, for each of the "
                    f"arms {listing(self.arm_names, 20)}, but names {listing(given, 20)}."
                )
            chances = np.column_stack([_probabilities(data, by_arm[arm]) for arm in range(count)])
        elif count == 2:
            chances = np.outer(_probabilities(data, given), [-1, 1]) + np.array([1, 0])
        elif isinstance(given, Real):
            chances = np.outer(_probabilities(data, given), np.ones(count))
        else:
            raise InputError(
                "With three or more arms, `propensity` gives a probability, or a column of them, "
                f"for each arm by its label: {listing(self.arm_names, 20)}."
            )
        totals = chances.sum(axis=1, keepdims=True)
        if len(wrong := totals[np.abs(totals - 1) > _ROUNDED]):
            raise InputError(
                f"The arms' probabilities in `propensity` must sum to 1, but in {rows(len(wrong))} "
                f"they do not: one sum is {wrong[0]:.3g}. Give each arm its own, by its label."
            )
        return chances / totals

    def pairs(self, which: str = "reference") -> list[tuple[int, int]]:
        """List references, each with an arm that is compared with it."""
        require_choice("pairs", which, ("reference", "all"))
        others = [arm for arm in range(len(self.labels)) if arm != self.reference]
        every = list(combinations([self.reference, *others], 2))
        return every if which == "all" else every[: len(others)]

    def contrasts(self, pairs: str = "reference") -> Contrasts:
        return self._contrasts(self.pairs(pairs))

    def chosen(self, arm: object = None, doses: Any = None) -> Contrasts:
        if doses is not None:
            raise InputError(f"`doses` is for a fit with a dose, and this one has {self.design}.")
        if arm is None:
            return self.contrasts()
        if (number := self.position(arm)) == self.reference:
            raise InputError(
                f"Effects are against the {self.phrase(number)}, so `arm` must be another one."
            )
        return self._contrasts([(self.reference, number)])

    def _contrasts(self, pairs: Sequence[tuple[int, int]]) -> Contrasts:
        (references, arms), each = np.transpose(pairs), np.eye(len(self.labels))
        names = pd.Series(self.stratum_names).array
        table = pd.DataFrame({"arm": names[arms], "reference": names[references]})
        reference, arm = (self.arm_names[number] for number in pairs[0])
        text = (
            f"Treatment '{self.name}': '{arm}' against '{reference}'" if len(pairs) == 1 else None
        )
        return Contrasts(each[arms] - each[references], table, text)

    @property
    def targets(self) -> Sequence[Any]:
        return ("all", *(ARMS[::-1] if len(self.labels) == 2 else ()), "overlap")

    def checked_target(self, target: Any) -> str:
        require_choice("target", target, self.targets)
        return target

    def population(self, target: str, propensities: Array) -> Array:
        if target == "all":
            return np.ones(len(propensities))
        if target == "overlap":  # With two arms, this is e (1 - e).
            return 1 / np.sum(1 / np.maximum(propensities, 1e-100), axis=1)
        return propensities[:, self._targeted(target)]

    def membership(self, target: str, propensities: Array, assigned: Array) -> Array:
        if target == "overlap":  # With two arms, this is (z - e)^2.
            own = np.maximum(own_arm(propensities, assigned), 1e-100)
            return (self.population(target, propensities) / own) ** 2
        return self.population(target, np.eye(len(self.labels))[assigned])

    def _targeted(self, target: str) -> int:
        return ARMS.index(target)


def _probabilities(data: pd.DataFrame, given: object) -> Array:
    if not isinstance(given, str):
        if not isinstance(given, Real) or not 0 < float(given) < 1:
            shown = given if isinstance(given, Real) else type(given).__name__
            raise InputError(
                "`propensity` must be a column's name, or one probability of treatment strictly "
                f"between 0 and 1, not {shown}."
            )
        return np.full(len(data), float(given))
    values = numbers(column(data, given))
    refuse_rows(
        ~((values > 0) & (values < 1)),
        given,
        "is not strictly between 0 and 1",
        "Give every row its probability of being treated.",
    )
    return values
