"""What every model holds: enough to predict new rows, and with `Trained` its own rows too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..core.arrays import Array, chunks
from ..core.control import Control, thread_count
from ..core.errors import InputError, listing
from ..core.threads import in_threads
from ..data.covariates import Covariates
from ..data.tables import Table, as_table
from ..learners.ensemble import Ensemble
from ..learners.network.stack import CHUNK
from ..learners.presets import Features
from ..learners.tasks import Prediction
from ..outcomes import Outcome
from ..outcomes.base import with_rivals
from ..study.common_support import CommonSupport
from ..study.sample import Sample
from ..treatments.base import Treatment
from .anchoring import Anchor
from .complier_effects import ComplierEffects


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model:
    """Outcome models that predict new rows. Nothing here has an entry for each row.

    Attributes
    ----------
    calibrations
        For each outcome, what its link does not say.
    covariates
        With no rows. They read new ones.
    ensembles
        The trained models, whose predictions are averaged.
    anchors
        For each outcome, what ties its predicted effects to the average effect and its error.
    complier_effects
        For each outcome, if the arms are those of an instrument.
    imputed
        With multiple imputation, the model of each table. The other fields are then the first's.
    """

    model: str
    outcomes: tuple[Outcome, ...]
    calibrations: tuple[Mapping[str, Any], ...]
    treatment: Treatment
    covariates: Covariates
    features: Features
    ensembles: tuple[Ensemble, ...]
    anchors: tuple[Anchor, ...] = ()
    complier_effects: tuple[ComplierEffects, ...] = ()
    common_support: CommonSupport | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    imputed: tuple[Any, ...] = ()

    @property
    def imputations(self) -> tuple[Self, ...]:
        """The models that results are pooled over: one for each imputed table, or this alone."""
        return self.imputed or (self,)

    @property
    def labels(self) -> dict[str, str]:
        """The user's words for outcomes and columns, by their names."""
        own = {each.name: each.label for each in self.outcomes if each.label}
        return self.metadata.get("labels", {}) | own

    @property
    def names(self) -> list[str]:
        """The outcomes' names, in the order given."""
        return [outcome.name for outcome in self.outcomes]

    def position(self, outcome: str) -> int:
        """Return the number of the outcome with this name."""
        if outcome not in self.names:
            raise InputError(f"The fit has no outcome '{outcome}', only {listing(self.names, 20)}.")
        return self.names.index(outcome)

    def rows_to_score(self, new: Table | None) -> tuple[Covariates, pd.Index]:
        """Read new rows, or without any take the model's own."""
        if new is None:
            return self.trained().sample.covariates, self.trained().index
        new = as_table(new)
        return self.covariates.read(new), new.index

    @property
    def threads(self) -> int:
        """The most threads to compute on."""
        return thread_count(Control())

    def in_chunks[Value](
        self, work: Callable[[Covariates], Value], covariates: Covariates
    ) -> list[Value]:
        """Work on a chunk of rows at a time, in each thread."""
        some = chunks(len(covariates), CHUNK)
        return in_threads(lambda rows: work(covariates.take(rows)), some, self.threads)

    def predictions(self, covariates: Covariates) -> list[Prediction]:
        """Predict each outcome under each arm, a chunk of rows at a time."""
        if len(covariates) == 0:
            empty = np.empty((0, self.treatment.coding.arms))
            return self.calibrated([Prediction(empty, empty)] * len(self.outcomes), covariates)
        parts = self.in_chunks(lambda some: self.all_predictions(some)[0], covariates)
        pairs = zip(zip(*parts, strict=True), self.calibrations, strict=True)
        return [
            replace(Prediction.merged(np.concatenate, each), calibration=c) for each, c in pairs
        ]

    def all_predictions(
        self, covariates: Covariates, aligned: bool = False
    ) -> tuple[list[Prediction], list[Prediction]]:
        """Return `predictions`, and those of the models that never saw each fold.

        The second have the further first axes (replicates, folds), and no calibration. If
        `aligned`, the folds' models share their average effect.
        """
        inputs = self.features.transform(covariates)
        ensembles = (each.aligned() if aligned else each for each in self.ensembles)
        by_outcome = zip(*(each.predict(inputs) for each in ensembles), strict=True)
        both = [Prediction.merged(lambda each: np.stack(each, 1), task) for task in by_outcome]
        overall = [Prediction.merged(lambda each: each[0][1].mean(axis=(0, 1)), [p]) for p in both]
        members = with_rivals(self.outcomes, [each.take(0) for each in both])
        return self.calibrated(overall, covariates), members

    def calibrated(
        self, predictions: Sequence[Prediction], covariates: Covariates
    ) -> list[Prediction]:
        """Give each outcome's prediction its rivals and its calibration, and apply any anchor."""
        pairs = zip(with_rivals(self.outcomes, predictions), self.calibrations, strict=True)
        results = [replace(each, calibration=calibration) for each, calibration in pairs]
        if not self.anchors:
            return results
        log_odds = self.preference(covariates)
        parts = zip(self.anchors, self.outcomes, results, strict=True)
        return [anchor.applied(outcome, each, log_odds) for anchor, outcome, each in parts]

    def preference(self, covariates: Covariates) -> Array:
        """Return the log odds of each row's preference for each arm, as far as any is scarce."""
        support, arms = self.common_support, self.treatment.coding.arms
        return support.log_odds(covariates, arms) if support else np.zeros((len(covariates), arms))

    def trained(self) -> Trained:
        """Return the model, if it holds the rows that it was trained on."""
        raise InputError("A predictor holds no rows of its own. Give it new rows to score.")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Trained(Model):
    """A model with its rows. `data` is the user's whole table, which is never saved."""

    sample: Sample
    index: pd.Index
    control: Control
    seed: int
    data: pd.DataFrame | None = None

    @property
    def threads(self) -> int:
        return thread_count(self.control)

    def trained(self) -> Trained:
        return self

    def training_predictions(self) -> list[Prediction]:
        """Predict each outcome for the rows of the fit."""
        return self.predictions(self.sample.covariates)


def joined[Kind: Model](imputations: Sequence[Kind]) -> Kind:
    """Make one model of those of several imputed tables."""
    first, *others = imputations
    return replace(first, imputed=tuple(imputations)) if others else first


def row_parts(sample: Sample, data: pd.DataFrame | None) -> dict[str, Any]:
    """Return the fields of a trained model that its rows settle."""
    return {
        "treatment": sample.treatment,
        "covariates": sample.covariates.take(np.arange(0)),
        "sample": sample,
        "index": pd.RangeIndex(len(sample)) if data is None else data.index,
        "data": data,
    }
