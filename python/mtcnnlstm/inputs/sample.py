"""Everything that a fit takes from the user's table, checked before any training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, listing, rows, warn
from ..outcomes import Observed, Outcome
from .columns import column, labels, numbers, refuse_near_twins, refuse_rows
from .covariates import Covariates
from .indicators import indicator, is_numbered, meaning
from .trajectory import Trajectory

FEWEST_IN_ARM = 10


@dataclass(frozen=True)
class Treatment:
    """The treatment column, and the labels of the control and the treated arm."""

    name: str
    labels: tuple[str, str]

    def read(self, data: pd.DataFrame) -> Array:
        """Return each row's arm, 0 or 1, in new rows, which may all be in one arm."""
        if isinstance(data, pd.DataFrame) and self.name not in data.columns:
            raise InputError(
                f"The data has no column '{self.name}', the treatment. Add it, or choose an `arm`."
            )
        codes, found = labels(column(data, self.name))
        known, spelled = pd.Index(self.labels), pd.Index(found)
        if {meaning(name) for name in self.labels} == {0, 1}:  # Any spelling of yes and no.
            known, spelled = known.map(meaning), spelled.map(meaning)
        arms = known.get_indexer(spelled)
        if (arms < 0).any():
            raise InputError(
                f"The treatment '{self.name}' must be one of {listing(self.labels)} in every row, "
                f"but holds {listing(np.array(found)[arms < 0])}. Recode it, or choose an `arm`."
            )
        refuse_rows(codes < 0, self.name, "is missing", "Fill it in, or choose an `arm`.")
        return arms[codes]

    @classmethod
    def learn(cls, data: pd.DataFrame, name: str, treated: object) -> tuple[Treatment, Array]:
        """Find the arms, and return each row's."""
        remedy = "Name the treated arm with `treated`."
        values, found = indicator(column(data, name), treated, "treatment", remedy)
        refuse_rows(
            np.isnan(values),
            name,
            "(the treatment) is missing",
            "Remove those rows, or fill in their treatment.",
        )
        if treated is None and is_numbered(*found):
            warn(
                f"The treatment '{name}' is coded 1 and {found[0]}, and 1 was taken as the treated "
                f"arm. If that is wrong, every effect has the wrong sign. {remedy}"
            )
        return cls(name, found), values.astype(int)


@dataclass(frozen=True)
class Sample:
    """The rows of a study, as arrays.

    `weights` have mean 1, and `clusters` are numbered from 0. `roles` holds the names of the
    weights, cluster and propensity columns that were given.
    """

    covariates: Covariates
    treatment: Treatment
    treated: Array
    observed: tuple[Observed, ...]
    weights: Array
    clusters: Array | None
    propensity: Array | None
    roles: dict[str, str]

    def __len__(self) -> int:
        return len(self.treated)

    @property
    def units(self) -> Array:
        """Each row's cluster, or its own number where there are no clusters."""
        return np.arange(len(self)) if self.clusters is None else self.clusters

    def take(self, rows: Array) -> Sample:
        """Keep, or repeat, some rows."""
        clusters = self.clusters
        return replace(
            self,
            covariates=self.covariates.take(rows),
            treated=self.treated[rows],
            observed=tuple(observed.take(rows) for observed in self.observed),
            weights=self.weights[rows] / self.weights[rows].mean(),
            clusters=None if clusters is None else pd.factorize(clusters[rows])[0],
            propensity=None if self.propensity is None else self.propensity[rows],
        )


def read_sample(
    data: pd.DataFrame,
    outcomes: Sequence[Outcome],
    treatment: str,
    covariates: Sequence[str | Trajectory],
    treated: object = None,
    **roles: str | None,
) -> Sample:
    """Read and check a study. `roles` may name its weights, cluster and propensity columns."""
    given = {role: name for role, name in roles.items() if name is not None}
    arms, arm = Treatment.learn(data, treatment, treated)
    weights = _weights(data, given["weights"]) if "weights" in given else np.ones(len(arm))
    for side, label in enumerate(arms.labels):
        count = int(np.sum((arm == side) & (weights > 0)))
        if count < FEWEST_IN_ARM:
            raise InputError(
                f"The treatment '{treatment}' has {rows(count)} in its "
                f"{('control', 'treated')[side]} arm{f' ({label})' if label else ''}. An effect "
                f"needs two arms of at least {FEWEST_IN_ARM} rows: check the column, or add data."
            )
    return Sample(
        Covariates.learn(data, covariates),
        arms,
        arm,
        tuple(outcome.read(data) for outcome in outcomes),
        weights,
        _clusters(data, given["cluster"], arm, weights) if "cluster" in given else None,
        _propensity(data, given["propensity"]) if "propensity" in given else None,
        given,
    )


def _weights(data: pd.DataFrame, name: str) -> Array:
    values = numbers(column(data, name))
    refuse_rows(~(values >= 0), name, "is missing or negative", "Weights must be zero or more.")
    if not values.any():
        raise InputError(f"Column '{name}' gives every row a weight of zero. Check the weights.")
    return values / values.mean()


def _clusters(data: pd.DataFrame, name: str, arm: Array, weights: Array) -> Array:
    codes, levels = labels(column(data, name))
    refuse_near_twins(name, levels)
    refuse_rows(codes < 0, name, "is missing", "Give each of them a cluster, if need be its own.")
    fewest = min(len(np.unique(codes[(arm == side) & (weights > 0)])) for side in (0, 1))
    if fewest < 5:
        raise InputError(
            f"One arm lies in only {fewest} of the clusters of '{name}', and a clustered standard "
            "error needs at least 5. Use smaller clusters, or make the column a covariate."
        )
    return pd.factorize(codes)[0]


def _propensity(data: pd.DataFrame, name: str) -> Array:
    values = numbers(column(data, name))
    refuse_rows(
        ~((values > 0) & (values < 1)),
        name,
        "is not strictly between 0 and 1",
        "Give every row its probability of being treated.",
    )
    return values
