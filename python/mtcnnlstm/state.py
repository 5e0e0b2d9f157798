"""What a fit holds, and the predictions and scores that every result is built from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .arrays import chunks
from .control import Control
from .crossfit.design import clipped
from .crossfit.ensemble import CHUNK, Ensemble, averaged
from .crossfit.presets import Features
from .crossfit.split import Split
from .errors import FitError, InputError, listing
from .inputs.covariates import Covariates
from .inputs.sample import Sample
from .outcomes import Outcome, Prediction, Survival
from .scores.aipw import Nuisance, Scores
from .scores.refit import Refit

UNSAVED = {"saved": False}


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """Outcome models that predict new rows.

    `data` is the user's whole table. It stays in memory and is never saved.
    """

    model: str
    outcomes: tuple[Outcome, ...]
    sample: Sample
    index: pd.Index
    features: Features
    control: Control
    seed: int
    metadata: dict[str, Any] = field(default_factory=dict, kw_only=True)
    data: pd.DataFrame | None = field(default=None, kw_only=True, metadata=UNSAVED)

    @property
    def names(self) -> list[str]:
        """The outcomes' names, in the order given."""
        return [outcome.name for outcome in self.outcomes]

    @property
    def ensembles(self) -> list[Ensemble]:
        """The trained models, whose predictions are averaged."""
        raise NotImplementedError

    def training_predictions(self) -> list[Prediction]:
        """Predict each outcome for the rows of the fit."""
        return self.predictions(self.sample.covariates)

    def predictions(self, covariates: Covariates) -> list[Prediction]:
        """Predict each outcome under both arms, a chunk of rows at a time."""
        if len(covariates) == 0:
            empty = np.empty((0, 2))
            return [Prediction(empty, empty) for _ in self.outcomes]
        parts = []
        for rows in chunks(len(covariates), CHUNK):
            inputs = self.features.transform(covariates.take(rows))
            parts.append(averaged([ensemble.predict(inputs) for ensemble in self.ensembles]))
        return [Prediction.merged(np.concatenate, task) for task in zip(*parts, strict=True)]

    def position(self, outcome: str) -> int:
        """Return the number of the outcome with this name."""
        if outcome not in self.names:
            raise InputError(f"The fit has no outcome '{outcome}', only {listing(self.names, 20)}.")
        return self.names.index(outcome)

    def __reduce__(self) -> tuple:
        from .storage import from_bytes, to_bytes

        return from_bytes, (to_bytes(self),)


@dataclass(frozen=True, repr=False, eq=False)
class CrossFit(Model):
    """Cross-fitted models, with one split for each repeat."""

    splits: tuple[Split, ...]
    cache: dict[Any, Any] = field(default_factory=dict, init=False, metadata=UNSAVED)

    @property
    def ensembles(self) -> list[Ensemble]:
        return [split.ensemble for split in self.splits]

    def training_predictions(self) -> list[Prediction]:
        """Predict each row of the fit from the models that never saw it."""
        return averaged([split.held_out for split in self.splits])

    def nuisances(self, k: int) -> list[Nuisance]:
        """Return, for each split, the clipped held-out predictions that outcome k's score needs."""
        found = []
        for split in self.splits:
            propensity, response = split.design.propensity, split.design.response[k]
            confounders, sample = split.design.confounders, self.sample
            found.append(
                Nuisance(
                    split.folds,
                    clipped(propensity) if self.sample.propensity is None else propensity,
                    split.held_out[k],
                    None if response is None else clipped(response, above=False),
                    split.design.censoring[k],
                    Refit(confounders, sample.treated, sample.weights, split.folds)
                    if confounders.size
                    else None,
                )
            )
        return found

    def scores(
        self, k: int, estimand: str | None = None, horizon: float | None = None
    ) -> list[Scores]:
        """Return outcome k's scores in each split. Those of the default estimand are kept."""
        outcome, observed = self.outcomes[k], self.sample.observed[k]
        if isinstance(outcome, Survival) and horizon is not None:
            outcome = outcome.until(horizon, observed, self.sample)
        default = outcome == self.outcomes[k] and estimand in (None, outcome.estimand)
        if default and k in self.cache:
            return self.cache[k]
        found = [
            outcome.scores(observed, self.sample, each, estimand) for each in self.nuisances(k)
        ]
        if not all(np.isfinite(scores.arms).all() for scores in found):
            raise FitError(
                f"The scores of '{outcome.name}' are not finite. Look for extreme values in it."
            )
        if default:
            self.cache[k] = found
        return found
