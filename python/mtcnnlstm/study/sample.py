"""Everything that a fit takes from the user's table, checked before any training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, rows
from ..data.columns import (
    column,
    labels,
    numbers,
    refuse_near_twins,
    refuse_rounded_ids,
    refuse_rows,
)
from ..data.covariates import Covariates
from ..data.observed import Values
from ..data.tables import Table, as_table
from ..data.trajectory import Trajectory
from ..features.coding import Coding
from ..learners.likelihoods import Likelihood
from ..learners.tasks import Task
from ..treatments.arms import Arms
from ..treatments.base import Treatment
from ..treatments.dose import Dose
from ..treatments.instrument import Instrument, uptake_cells
from ..treatments.two_arms import TwoArms

FEWEST_IN_ARM = 10


@dataclass(frozen=True)
class Sample:
    """The rows of a study, as arrays.

    Attributes
    ----------
    assigned : (rows,)
        The number of each row's arm.
    weights, clusters : (rows,)
        The first have mean 1, and the second are numbered from 0.
    propensity : (rows, arms), optional
        If it is known.
    roles
        The names of the weights, cluster and propensity columns that were given.
    uptake : (rows,), optional
        Where the arms are those of an instrument, 1 for the rows that were treated.
    """

    covariates: Covariates
    treatment: Treatment
    assigned: Array
    observed: tuple[Values, ...]
    weights: Array
    clusters: Array | None
    propensity: Array | None
    roles: dict[str, str]
    uptake: Array | None = None

    def __len__(self) -> int:
        return len(self.assigned)

    @property
    def units(self) -> Array:
        """Each row's cluster, or its own number where there are no clusters."""
        return np.arange(len(self)) if self.clusters is None else self.clusters

    @property
    def coding(self) -> Coding:
        """What models read of each arm."""
        return self.treatment.coding

    @property
    def separate_arms(self) -> bool:
        """Whether no cluster has rows in several arms."""
        mean = np.bincount(self.units, self.assigned) / np.bincount(self.units)
        return np.allclose(mean[self.units], self.assigned, 0, 1e-9)

    def strata(self) -> Iterator[tuple[Any, str, Array]]:
        """Yield the name, the phrase and a mask of each arm, or of each side of the mean dose."""
        strata = self.treatment.strata(self.assigned)
        for number, name in enumerate(self.treatment.stratum_names):
            yield name, self.treatment.phrase(number), strata == number

    @property
    def cells(self) -> Array:
        """Number each offer and uptake's group, in a table of shape (2, 2)."""
        assert self.uptake is not None
        return uptake_cells(self.assigned[self.weights > 0], self.uptake[self.weights > 0])

    def has_treatment_of(self, data: pd.DataFrame) -> bool:
        """Say whether a table of as many rows has the same arms, in the rows that have weight."""
        counted = self.weights > 0
        return np.allclose(self.treatment.read(data[counted]), self.assigned[counted], 0, 1e-6)

    def task(
        self, likelihood: Likelihood, observed: Values, folds: Array, given_treatment: bool = True
    ) -> Task:
        """Pair something to predict with these rows."""
        rows = self.coding, self.assigned, self.weights, folds, self.clusters
        return Task(likelihood, observed.counted(self.weights), *rows, given_treatment)

    def take(self, rows: Array) -> Sample:
        """Keep, or repeat, some rows."""
        clusters = self.clusters
        return replace(
            self,
            covariates=self.covariates.take(rows),
            assigned=self.assigned[rows],
            observed=tuple(observed.take(rows) for observed in self.observed),
            weights=self.weights[rows] / self.weights[rows].mean(),
            clusters=None if clusters is None else pd.factorize(clusters[rows])[0],
            propensity=None if self.propensity is None else self.propensity[rows],
            uptake=None if self.uptake is None else self.uptake[rows],
        )


class Readable(Protocol):
    """An outcome, as far as reading a table goes."""

    def read(self, data: pd.DataFrame) -> Values:
        """Read and check its columns."""


def read_sample(
    data: Table,
    outcomes: Sequence[Readable],
    treatment: str | Arms | Dose,
    covariates: Sequence[str | Trajectory],
    treated: object = None,
    **roles: Any,
) -> Sample:
    """Read and check a study.

    `roles` may give its weights, cluster, propensity and instrument, as `fit_mtcnnlstm` does.
    """
    data = as_table(data)
    given = {role: name for role, name in roles.items() if name is not None}
    weights = _weights(data, given["weights"]) if "weights" in given else np.ones(len(data))
    instrument, uptake = given.pop("instrument", None), None
    arms: Treatment
    if isinstance(treatment, str):
        arms, assigned = TwoArms.learn(data, treatment, treated)
        if instrument is not None:
            _require_rows(arms, assigned, weights, "treatment")
            uptake, (arms, assigned) = assigned, Instrument.learn(data, instrument, arms, assigned)
    elif treated is None and instrument is None:
        arms, assigned = treatment.learn(data, weights)
    else:
        raise InputError(
            f"`{'treated' if instrument is None else 'instrument'}` goes with a plain column of "
            f"two arms, and not with {type(treatment).__name__}(...). Leave one of them out."
        )
    _require_rows(arms, assigned, weights, "treatment" if instrument is None else "instrument")
    strata = np.where(weights > 0, arms.strata(assigned), -1)
    return Sample(
        Covariates.learn(data, covariates),
        arms,
        assigned,
        tuple(outcome.read(data) for outcome in outcomes),
        weights,
        _clusters(data, given["cluster"], strata) if "cluster" in given else None,
        arms.known_propensities(data, given["propensity"]) if "propensity" in given else None,
        {role: name for role, name in given.items() if isinstance(name, str)},
        uptake,
    )


def _require_rows(treatment: Treatment, assigned: Array, weights: Array, role: str) -> None:
    strata = treatment.strata(assigned)[weights > 0]
    for number, count in enumerate(np.bincount(strata, minlength=len(treatment.stratum_names))):
        if count < FEWEST_IN_ARM:
            name = treatment.arm_names[number] if isinstance(treatment, TwoArms) else ""
            raise InputError(
                f"The {role} '{treatment.name}' has {rows(int(count))} in its "
                f"{treatment.phrase(number)}{f' ({name})' if name else ''}. An effect needs at "
                f"least {FEWEST_IN_ARM} rows in each arm: check the column, or add data."
            )


def _weights(data: pd.DataFrame, name: str) -> Array:
    values = numbers(column(data, name))
    refuse_rows(~(values >= 0), name, "is missing or negative", "Weights must be zero or more.")
    if not values.any():
        raise InputError(f"Column '{name}' gives every row a weight of zero. Check the weights.")
    return values / values.mean()


def _clusters(data: pd.DataFrame, name: str, strata: Array) -> Array:
    series = column(data, name)
    refuse_rounded_ids(series)
    codes, levels = labels(series)
    refuse_near_twins(name, levels)
    refuse_rows(codes < 0, name, "is missing", "Give each of them a cluster, if need be its own.")
    fewest = min(len(np.unique(codes[strata == each])) for each in range(strata.max() + 1))
    if fewest < 5:
        raise InputError(
            f"One arm lies in only {fewest} of the clusters of '{name}', and a clustered standard "
            "error needs at least 5. Use smaller clusters, or make the column a covariate."
        )
    return pd.factorize(codes)[0]
