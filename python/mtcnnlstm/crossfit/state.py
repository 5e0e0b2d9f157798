"""A cross-fitted model: a list of replicates, how they are trained, and how they are pooled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.control import Control
from ..core.errors import InputError
from ..core.garbage import release_memory
from ..core.progress import Report, part_of
from ..core.threads import in_threads, in_turn, one_blas_thread
from ..core.workers import run_tasks
from ..features.basis import Basis
from ..features.default import DefaultFeatures
from ..features.published import PublishedFeatures
from ..inference.estimates import Estimates
from ..inference.pooling import pooled
from ..learners.ensemble import Ensemble
from ..learners.learner import NetworkLearner
from ..learners.presets import PRESETS, Features
from ..learners.tasks import Prediction, averaged
from ..learners.trees import import_lightgbm
from ..outcomes import Outcome
from ..outcomes.base import with_rivals
from ..scores.table import ScoreTable
from ..study.common_support import CommonSupport
from ..study.sample import Sample
from .anchoring import Anchor
from .complier_effects import ComplierEffects
from .models import Trained, row_parts
from .monte_carlo import monte_carlo_error, splits_needed
from .replicate import Replicate, basis_of, features_of
from .split import Split, cross_fit

# With more rows times arms than this, only one outcome's workings are in memory at a time.
_MOST_LINKS = 1_000_000
MOST_PREDICTIONS = 100_000_000


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossFit(Trained):
    """Cross-fitted models, with a split and an ensemble for each replicate."""

    splits: tuple[Split, ...]
    monte_carlo_error: float = np.nan
    _cache: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def train(
        cls,
        sample: Sample,
        outcomes: Sequence[Outcome],
        model: str,
        control: Control,
        seed: int,
        report: Report = lambda share: None,
        data: pd.DataFrame | None = None,
        client: Any = None,
    ) -> Self:
        """Cross-fit a sample that has been read already."""
        _refuse_size(sample)
        import_lightgbm()  # A broken library must show before the training, and not after it.
        pairs = zip(outcomes, sample.observed, strict=True)
        outcomes = tuple(outcome.prepare(observed, sample) for outcome, observed in pairs)
        # The package's own threads already fill the cores.
        with one_blas_thread():
            default = features_of(sample, control.ramps)
            features: dict[str, Features] = {"default": default}
            if model != "default":
                features[model] = PublishedFeatures.learn(sample.covariates, PRESETS[model].inputs)
            basis = basis_of(sample, default)
            weights = np.array(control.loss_weights_of(each.name for each in outcomes))
            known = None if sample.propensity is None else sample.coding.log_odds(sample.propensity)

            def learned(numbers: range) -> list[tuple[Ensemble, Split]]:
                """The networks' inputs are large, so they live only as long as this call."""
                inputs = {
                    name: each.transform(sample.covariates) for name, each in features.items()
                }
                learner = NetworkLearner(model, inputs, basis, control, weights, known)
                task = partial(cross_fit, sample, outcomes, learner, control.folds)
                return _repeats(task, numbers, seed, report, client)

            fit = cls(
                model=model,
                outcomes=outcomes,
                calibrations=(),
                features=features[model],
                ensembles=(),
                control=control,
                seed=seed,
                splits=(),
                **row_parts(sample, data),
            )
            fit = fit.extended(learned(range(control.repeats or 1)), basis)
            if control.repeats is None and (needed := splits_needed(fit.monte_carlo_error)) > 1:
                fit = fit.extended(learned(range(1, needed)), basis)
        return fit

    def extended(self, learned: Sequence[tuple[Ensemble, Split]], basis: Basis) -> Self:
        """Add replicates, and calibrate the outcomes to the held-out predictions of all."""
        release_memory(len(self.sample))
        ensembles, splits = zip(*learned, strict=True)
        fit = replace(self, ensembles=self.ensembles + ensembles, splits=self.splits + splits)
        return fit.recalibrated().estimated(basis, self._cache.get("replicates", ()))

    def recalibrated(self) -> Self:
        """Learn what the outcomes' links do not say, from the held-out predictions."""
        own, sample = averaged([split.own_predictions for split in self.splits]), self.sample
        parts = zip(self.outcomes, sample.observed, with_rivals(self.outcomes, own), strict=True)
        calibrations = tuple(each.calibrate(seen, sample, link) for each, seen, link in parts)
        return replace(self, calibrations=calibrations)

    def estimated(self, basis: Basis, earlier: Sequence[Replicate] = ()) -> Self:
        """Work out the default effects and what follows from them, to be kept with the fit.

        The `earlier` replicates are those of the first splits, with what they have worked out.
        """
        shared = self.sample, self.outcomes, lambda: basis
        replicates = [*earlier, *(Replicate(*shared, each) for each in self.splits[len(earlier) :])]
        own = replace(self, anchors=()).training_predictions()
        effects = [each.effects for each in self.ensembles if each and each.effects]
        large = own[0].link.size > _MOST_LINKS

        def estimate(k: int) -> tuple[list[ScoreTable], float, Anchor]:
            tables, error = [each.table(k) for each in replicates], monte_carlo_error(replicates, k)
            missed = [each.models[k].unexplained for each in effects]
            anchor = Anchor.learn(replicates, k, own[k], missed)
            for each in replicates if large else ():
                each.forget()
                release_memory(len(self.sample))
            return tables, error, anchor

        def on_compliers(k: int) -> tuple[list[ScoreTable], ComplierEffects]:
            moments = [each.complier_table(k) for each in replicates]
            return moments, ComplierEffects.learn(replicates, k, moments, self.default_features())

        numbers, loop = range(len(own)), in_turn if large else in_threads
        tables, errors, anchors = zip(*loop(estimate, numbers, self.threads), strict=True)
        instrumented = () if self.sample.uptake is None else numbers
        compliers = loop(on_compliers, instrumented, self.threads)
        splits = tuple(
            replace(
                split,
                tables=tuple(each[number] for each in tables),
                complier_tables=tuple(each[number] for each, _ in compliers),
            )
            for number, split in enumerate(self.splits)
        )
        propensities = None if self.sample.coding.ordered else self.mean_propensities
        fit = replace(
            self,
            splits=splits,
            monte_carlo_error=float(np.max(errors)),
            anchors=anchors,
            complier_effects=tuple(each for _, each in compliers),
            common_support=CommonSupport.learn(self.sample, propensities),
        )
        # A large table's replicates have forgotten their tables, and new ones read the splits'.
        fit._cache.update({"basis": basis} | ({} if large else {"replicates": replicates}))
        return fit

    def refitted(self, sample: Sample, seed: int, report: Report = lambda share: None) -> CrossFit:
        """Fit the same model, with as many splits, to other rows or covariates."""
        control = replace(self.control, repeats=len(self.splits))
        return CrossFit.train(sample, self.outcomes, self.model, control, seed, report)

    def kept[Value](self, name: str, compute: Callable[[], Value]) -> Value:
        """Compute something costly once."""
        if name not in self._cache:
            self._cache[name] = compute()
        return self._cache[name]

    @property
    def replicates(self) -> list[Replicate]:
        """Each split, with what it takes to estimate effects from it."""
        assert not self.imputed, "Each imputation has its own."
        shared = self.sample, self.outcomes, self.basis
        return self.kept("replicates", lambda: [Replicate(*shared, each) for each in self.splits])

    @property
    def mean_propensities(self) -> Array:
        """Each row's held-out probability of each arm, averaged over the splits."""
        splits = (split for each in self.imputations for split in each.splits)
        return np.mean([np.asarray(split.propensity) for split in splits], axis=0)

    def estimate(self, of_replicate: Callable[[Replicate], Estimates]) -> Estimates:
        """Estimate something in each replicate, and pool the results."""
        return pooled([of_replicate(each) for each in self.replicates])

    def basis(self) -> Basis:
        """Return the columns that its regressions adjust for."""
        return self.kept("basis", lambda: basis_of(self.sample, self.default_features()))

    def default_features(self) -> DefaultFeatures:
        """Return the encoding behind the basis, whichever model the networks are."""
        if isinstance(self.features, DefaultFeatures):
            return self.features
        return features_of(self.sample, self.control.ramps)

    def training_predictions(self) -> list[Prediction]:
        """Predict each row of the fit from the models that never saw it."""
        own = averaged([split.own_predictions for split in self.splits])
        return self.calibrated(own, self.sample.covariates)


def _refuse_size(sample: Sample) -> None:
    arms, outcomes = sample.coding.arms, len(sample.observed)
    if len(sample) * arms * outcomes > MOST_PREDICTIONS:
        raise InputError(
            f"{len(sample):,} rows by {arms} {'doses' if sample.coding.ordered else 'arms'} by "
            f"{outcomes} outcome(s) is beyond the limit of {MOST_PREDICTIONS:,} predictions. Use "
            "fewer outcomes, or a sample of the rows."
        )


def _repeats(
    split: Callable[..., Any], numbers: range, seed: int, report: Report, client: Any
) -> list[tuple[Ensemble, Split]]:
    results = {}

    def done(number: int, result: tuple[Ensemble, Split]) -> None:
        results[number] = result
        report((numbers.start + len(results)) / numbers.stop)

    task = partial(_repeat, split, numbers.stop, seed, report if client is None else None)
    run_tasks(task, numbers, client, done)
    return [results[number] for number in numbers]


def _repeat(
    split: Callable[..., Any], count: int, seed: int, report: Report | None, number: int
) -> tuple[Ensemble, Split]:
    rng = np.random.default_rng(seed).spawn(count)[number]
    with one_blas_thread():
        return split(rng, part_of(report or (lambda share: None), number, count))
