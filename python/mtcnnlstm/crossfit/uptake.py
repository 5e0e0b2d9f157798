"""Models given an instrument and the uptake that follows it.

Censoring and missing outcomes may depend on uptake. So each outcome's residuals are first worked
out within the groups of offer and uptake, which completes its values. Their means under each offer
are then estimated as any outcome's are.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, own_arm, some_rows
from ..data.observed import Values
from ..features.basis import Basis
from ..inference.estimates import Support, effective_weights
from ..learners.glm import penalised_glm
from ..learners.likelihoods import Bernoulli, Likelihood
from ..learners.regression import MOST_ROWS, Candidates, linear_blocks
from ..learners.tasks import Prediction
from ..numerics.ridge import Block, Terms
from ..outcomes.base import Models
from ..scores.aipw import clipped
from ..scores.residuals import Residuals
from ..study.sample import Sample
from ..treatments.arms import NamedArms
from .split import Split, certain


@dataclass(frozen=True)
class Uptake:
    """A `sample` with an instrument, and each row's `chance` of uptake under each offer."""

    sample: Sample
    basis: Basis
    chance: Array

    @classmethod
    def of(cls, sample: Sample, basis: Basis, split: Split) -> Uptake:
        """Take the chances from held-out networks, except in an arm where uptake is certain."""
        model, chance = split.candidates.get("uptake"), np.empty((len(sample), 2))
        if model is not None:
            chance = expit(model.link - model.optimism(split.folds))
        for arm in (0, 1):
            if certain(sample, arm):
                chance[:, arm] = _taken(sample)[(sample.assigned == arm) & (sample.weights > 0)][0]
        return cls(sample, basis, chance)

    @cached_property
    def grouped(self) -> Sample:
        """The same rows, with the groups of offer and uptake as their arms."""
        cells, sample = self.sample.cells, self.sample
        groups = NamedArms("", tuple(map(str, np.unique(cells))))
        assigned = cells[sample.assigned, _taken(sample)]
        return replace(sample, treatment=groups, assigned=assigned, propensity=None, uptake=None)

    def models(self, likelihood: Likelihood, observed: Values, models: Models) -> Models:
        """Turn an outcome's models of each offer into models of each group."""
        own, offers = models.prediction, self._offers
        zero = None if own.zero is None else own.zero[:, offers]
        nuisances = {
            key: Candidates(each.share, each.regression[:, offers], each.networks[..., offers])
            for key, each in models.nuisances.items()
            if not key[-1].isdigit()
        }
        prediction = Prediction(self._refined(likelihood, observed, own.link), zero)
        return Models(self.grouped, models.basis, models.folds, prediction, nuisances)

    def response(self, known: Array, model: Candidates | None) -> Array | float:
        """Return the probability that an outcome is known, given each row's offer and uptake."""
        if model is None:
            return float(np.average(known, weights=self.sample.weights))
        link = self._refined(Bernoulli(), Values(known * 1.0), model.link)
        return clipped(expit(own_arm(link, self.grouped.assigned)), above=False)

    def parts(self, grouped: Residuals, response: Array | float) -> list[Residuals]:
        """Return residuals by offer: of the outcome times [uptake = d], for d of 0 and 1."""
        sample, known, parts = self.sample, ~np.isnan(grouped.residual[:, 0]), []
        completed = own_arm(grouped.fitted, self.grouped.assigned)
        completed = completed + (np.nan_to_num(grouped.residual).T / response).T
        for taken, chance in enumerate([1 - self.chance, self.chance]):
            fitted, derivative = (
                chance[..., None] * each[:, sample.cells[:, taken]]
                for each in (grouped.fitted, grouped.derivative)
            )
            residual = completed * (_taken(sample) == taken)[:, None] - own_arm(
                fitted, sample.assigned
            )
            parts.append(
                replace(
                    grouped, fitted=fitted, residual=residual, derivative=derivative, known=known
                )
            )
        return parts

    def moments(self, parts: list[Residuals]) -> Residuals:
        """Set the `parts` side by side with their denominators, as `complier_means` takes them."""
        ones, listed = np.ones((len(self.sample), 1)), []
        for taken, part in enumerate(parts):
            listed += [part] if part.ratio else [part, self.times_uptake(ones, taken)]
        return replace(
            _joined(listed, lambda arrays: np.concatenate(arrays, axis=-1)),
            support=Support(event=1 if parts[0].ratio else parts[0].support.event),
            ratio=False,
        )

    def times_uptake(self, values: Array, taken: int = 1) -> Residuals:
        """Return the residuals of baseline `values`, of shape (rows, columns), times an uptake."""
        chance = self.chance if taken else 1 - self.chance
        left = (self.sample.uptake == taken) - own_arm(chance, self.sample.assigned)
        fitted = chance[..., None] * values[:, None]
        return Residuals(fitted, left[:, None] * values, 0 * fitted)

    @cached_property
    def _offers(self) -> Array:
        """The offer that most of each group had."""
        cells = self.grouped.assigned
        return (np.bincount(cells, self.sample.assigned) > np.bincount(cells) / 2).astype(int)

    def _refined(self, likelihood: Likelihood, observed: Values, link: Array) -> Array:
        """Add to a link under each offer a GLM of what uptake changes."""
        grouped, basis = self.grouped, self.basis
        known = np.flatnonzero(observed.present & (grouped.weights > 0))
        rows, offset = known[some_rows(len(known), MOST_ROWS)], link[:, self._offers]
        terms = Terms(
            [
                Block(np.ones((len(grouped), 1)), 0.01, by_arm=grouped.coding.by_arm),
                # The link already holds the mean effect of uptake, which this takes out again.
                Block(self.chance[:, self._offers, None], 0.1),
                *linear_blocks(basis, len(rows), 10, 1),
                Block(basis.modifying, 500, 1, by_arm=grouped.coding.centred(grouped.assigned)),
            ]
        )
        design, seen = terms.matrix(rows, grouped.assigned[rows]), observed.take(rows)
        clusters = None if grouped.clusters is None else grouped.clusters[rows]
        weights = effective_weights(seen.value, grouped.weights[rows], clusters)
        own = own_arm(offset, grouped.assigned)[rows]
        fitted = penalised_glm(likelihood, seen, terms, design, weights, offset=own).coefficients
        refined = offset + terms.predict_arms(fitted[:, None], grouped.coding.arms)[..., 0]
        seen_links = own + design @ fitted
        margin = np.inf if likelihood.identity_link else 1
        return np.clip(refined, seen_links.min() - margin, seen_links.max() + margin)


def total(parts: list[Residuals]) -> Residuals:
    """Add the parts of an outcome together."""
    return _joined(parts, sum)


def _joined(parts: list[Residuals], join: Callable[[list[Array]], Any]) -> Residuals:
    names = "fitted", "residual", "derivative"
    return replace(
        parts[0], **{name: join([getattr(each, name) for each in parts]) for name in names}
    )


def _taken(sample: Sample) -> Array:
    assert sample.uptake is not None
    return sample.uptake
