"""From one split's nuisance models to residuals, score tables and the rows' scores."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, own_arm
from ..core.errors import FitError
from ..core.threads import in_parts
from ..features.basis import Basis, screened
from ..features.default import DefaultFeatures
from ..outcomes import Outcome
from ..outcomes.base import Models, with_rivals
from ..outcomes.estimands import Estimand
from ..scores.adjustment import Adjustment
from ..scores.aipw import ArmScores, clipped
from ..scores.balancing import Balancing
from ..scores.residual_regression import residual_regression
from ..scores.residuals import Nuisance, Residuals
from ..scores.table import ScoreTable, Target
from ..scores.terms import Selection, sieve
from ..study.sample import Sample
from .split import Split, assignment_keys
from .uptake import Uptake, total


def features_of(sample: Sample, ramps: int) -> DefaultFeatures:
    """Learn the default model's encoding."""
    features = DefaultFeatures.learn(sample.covariates, ramps)
    return screened(features, sample.covariates, _labels(sample))


def basis_of(sample: Sample, features: DefaultFeatures) -> Basis:
    """Build the basis, whose main covariates are those that follow the treatment and outcomes."""
    return Basis.of(features, sample.covariates, _labels(sample))


def _labels(sample: Sample) -> list[Array]:
    outcomes = [observed.counted(sample.weights).value for observed in sample.observed]
    return [sample.assigned] * len(outcomes) + outcomes


@dataclass(frozen=True)
class Replicate:
    """One split of a fit. Outcomes go by their number, and costly results are kept.

    Without an estimand, a method gives the outcome's default one.
    """

    sample: Sample
    outcomes: Sequence[Outcome]
    basis: Callable[[], Basis]
    split: Split
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def table(
        self,
        k: int,
        estimand: Estimand | None = None,
        target: str = "all",
        groups: Array | None = None,
        sample: bool = False,
    ) -> ScoreTable:
        """Estimate an outcome's arm means. `groups` numbers each row's group, or is -1."""
        usual = groups is None and self._is_default(k, estimand)
        if usual and target == "all" and not sample and self.split.tables:
            return self.split.tables[k]

        def compute() -> ScoreTable:
            balancing = self.balancing(k, groups)
            whom = self.target(target, groups, sample)
            return ScoreTable.of(balancing, self.residuals(k, estimand), whom)

        return self._keep(("table", k, target, sample), compute, usual)

    def complier_table(
        self,
        k: int,
        estimand: Estimand | None = None,
        groups: Array | None = None,
        sample: bool = False,
    ) -> ScoreTable:
        """Estimate what the compliers' means are ratios of, with the weights of `table`."""
        if groups is None and self._is_default(k, estimand) and not sample and self.split.tables:
            return self.split.complier_tables[k]
        moments = self.uptake.moments(self._by_uptake(k, estimand))
        return ScoreTable.of(self.balancing(k, groups), moments, self.target("all", groups, sample))

    def target(self, name: str, groups: Array | None = None, sample: bool = False) -> Target:
        """Weigh the rows for a target."""
        return Target.of(name, self.sample, self.propensities, groups, sample)

    def balancing(self, k: int, groups: Array | None = None) -> Balancing:
        """Return the adjustment of an outcome."""
        return self._keep(
            ("balancing", k),
            lambda: self._adjustment(k).learn(self.residuals(k), groups),
            groups is None,
        )

    def residuals(self, k: int, estimand: Estimand | None = None) -> Residuals:
        """Return the residuals that average effects start from."""
        usual = self._is_default(k, estimand)
        return self._keep(("residuals", k), lambda: self._residuals(k, estimand), usual)

    def scores(self, k: int, estimand: Estimand | None = None) -> ArmScores:
        """Return the rows' cross-fitted scores, whose probabilities are clipped."""
        sample, split = self.sample, self.split

        def compute() -> ArmScores:
            held_out = with_rivals(self.outcomes, split.held_out)[k]
            residuals = self._residuals(k, estimand, prediction=held_out, folds=split.folds)
            fitted, residual = residuals.conditional(sample.assigned)
            response, propensities, change = split.response[k], split.propensity, None
            assert propensities is not None
            known = np.average(sample.observed[k].present, weights=sample.weights)
            response = known if response is None else clipped(response, above=False)
            if sample.propensity is None:
                propensities = clipped(propensities)
                change = residual_regression(self.basis(), residual, sample, split.folds)
            return ArmScores.of(fitted, residual, propensities, sample.assigned, response, change)

        return self._keep(("scores", k), compute, self._is_default(k, estimand))

    def nuisance(self, k: int, horizon: float | None = None) -> Nuisance:
        """Return an outcome's predictions from all rows, which serve at least until `horizon`."""
        outcome, sample, split = self.outcomes[k], self.sample, self.split
        if horizon is not None and horizon > (outcome.estimands[0].horizon or 0):
            outcome = outcome.until(horizon, sample.observed[k], sample)
        suffix = f" {k}"
        own = {key.removesuffix(suffix): each for key, each in split.candidates.items()}

        def compute() -> Nuisance:
            blends = [
                replace(each, link=split.candidates[f"outcome {j}"].link)
                if self.outcomes[j].name in (outcome.name, *outcome.rivals)
                else each
                for j, each in enumerate(split.held_out)
            ]
            prediction = with_rivals(self.outcomes, blends)[k]
            models = Models(sample, self.basis(), split.folds, prediction, own)
            observed = sample.observed[k].counted(sample.weights)
            if sample.uptake is not None:
                models = self.uptake.models(outcome.likelihood, observed, models)
            return outcome.nuisance(observed, models)

        return self._keep(("nuisance", k, outcome.estimands[0].horizon), compute)

    def jackknifed(self, k: int, members: int, targets: Sequence[str]) -> list[Array]:
        """Return the effects on some targets, had each fold's networks in turn been left out."""
        work = partial(self._without, k, self.balancing(k), targets)
        return self._keep(("jackknifed", k, *targets), lambda: list(in_parts(work, range(members))))

    def _without(self, k: int, like: Balancing, targets: Sequence[str], member: int) -> Array:
        own, key = self.residuals(k), f"outcome {k}"
        fewer = {name: each.without(member) for name, each in self.split.candidates.items()}
        other = replace(self, split=replace(self.split, candidates=fewer))
        moved = own.derivative * (fewer[key].link - self.split.candidates[key].link)[..., None]
        residual = own.residual - own_arm(moved, self.sample.assigned)
        own = replace(own, fitted=own.fitted + moved, residual=residual)
        balancing = other._adjustment(k).learn(own, like=like)
        weights = np.hstack([other.target(name).weights for name in targets])
        means = np.tensordot(weights.T, balancing.adjusted(own), 1)
        means = means[..., 0] / (means[..., 1] if own.ratio else 1)
        return np.ravel(means @ self.sample.treatment.contrasts().weights.T)

    def forget(self) -> None:
        """Free the results that it has kept."""
        self._kept.clear()

    @cached_property
    def assignment(self) -> Array:
        """The links of the treatment's models, of shape (rows, modified codes)."""
        if self.sample.propensity is not None:
            return self.sample.coding.log_odds(self.sample.propensity)
        models = map(self.split.candidates.__getitem__, assignment_keys(self.sample))
        return np.column_stack([each.link[:, 0] for each in models])

    @cached_property
    def propensities(self) -> Array:
        """Each row's probability of each arm. A dose has none, and ones stand in for them."""
        coding = self.sample.coding
        if coding.ordered:
            return np.broadcast_to(1.0, (len(self.sample), coding.arms))
        return coding.propensities(self.assignment)

    @cached_property
    def uptake(self) -> Uptake:
        """The models of uptake, if there is an instrument."""
        return Uptake.of(self.sample, self.basis(), self.split)

    @property
    def modelled(self) -> Sample:
        """The rows, with the arms that a `nuisance` has predictions for."""
        return self.sample if self.sample.uptake is None else self.uptake.grouped

    @cached_property
    def _sieves(self) -> list[Array]:
        links, coding = self.assignment, self.sample.coding
        if coding.ordered:  # These are then the log odds of a dose one residual SD higher.
            noise = (coding.residuals(links, self.sample.assigned) @ coding.modelled).std(axis=0)
            links = (links - links.mean(axis=0)) / np.maximum(noise, 1e-6)
        return list(map(sieve, links.T))

    def _adjustment(self, k: int) -> Adjustment:
        sample, candidates = self.sample, self.split.candidates
        response = candidates.get(f"response {k}") if sample.uptake is None else None
        return Adjustment(
            sample.task(self.outcomes[k].likelihood, sample.observed[k], self.split.folds),
            candidates[f"outcome {k}"],
            self.basis(),
            Selection(
                sample.coding,
                sample.coding.centred(sample.assigned, sample.weights),
                self._sieves,
                self.propensities,
                sample.propensity is not None,
                None if response is None else expit(response.link),
            ),
            max(
                (candidates[key].share for key in assignment_keys(sample) if key in candidates),
                default=0,
            ),
        )

    def _residuals(self, k: int, estimand: Estimand | None, **changes: Any) -> Residuals:
        if self.sample.uptake is None:
            return self._of_estimand(k, estimand, **changes)
        return total(self._by_uptake(k, estimand))

    def _by_uptake(self, k: int, estimand: Estimand | None) -> list[Residuals]:
        known, model = self.sample.observed[k].present, self.split.candidates.get(f"response {k}")
        response = self._keep(("response", k), lambda: self.uptake.response(known, model))
        return self.uptake.parts(self._of_estimand(k, estimand), response)

    def _of_estimand(self, k: int, estimand: Estimand | None, **changes: Any) -> Residuals:
        outcome, observed = self.outcomes[k], self.sample.observed[k].counted(self.sample.weights)
        estimand = estimand or outcome.estimands[0]
        nuisance = replace(self.nuisance(k, estimand.horizon), **changes)
        residuals = estimand.residuals(observed, self.modelled, nuisance)
        if not np.isfinite(residuals.fitted.sum() + residuals.residual[observed.present].sum()):
            raise FitError(
                f"The residuals of '{outcome.name}' are not finite. Look for extreme values in it."
            )
        return residuals

    def _is_default(self, k: int, estimand: Estimand | None) -> bool:
        return estimand is None or estimand.key == self.outcomes[k].estimands[0].key

    def _keep[Value](self, key: Hashable, compute: Callable[[], Value], kept: bool = True) -> Value:
        if kept and key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key] if kept else compute()
