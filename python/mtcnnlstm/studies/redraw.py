"""Outcomes under the other arm, drawn from a fit, for data whose true model is unknown."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..arrays import Array, own_arm
from ..outcomes import Binary, Count, Observed, Outcome, Prediction, Survival
from ..outcomes.families import DISPERSED, INFLATED
from ..scores.hazards import risk_set_sums
from ..state import Model


def other_arm(fit: Model, rng: np.random.Generator) -> tuple[Observed, ...]:
    """Draw every row's outcomes for the arm that it was not in. Missing ones stay missing."""
    sample, found = fit.sample, []
    for outcome, observed, prediction in zip(
        fit.outcomes, sample.observed, fit.training_predictions(), strict=True
    ):
        drawn = draw(outcome, observed, prediction, 1 - sample.treated, rng)
        found.append(replace(drawn, value=np.where(observed.present, drawn.value, np.nan)))
    return tuple(found)


def draw(
    outcome: Outcome,
    observed: Observed,
    prediction: Prediction,
    arm: Array,
    rng: np.random.Generator,
) -> Observed:
    """Draw an outcome under `arm`, the opposite of each row's own."""
    link = own_arm(prediction.link, arm)
    if isinstance(outcome, Survival):
        return _times(outcome, observed, link, arm, rng)
    if isinstance(outcome, Count):
        family, mean = outcome.distribution, np.exp(link) * observed.extra
        if family.name in INFLATED and prediction.zero is not None:
            counted = expit(-family.zero_shift - family.zero_slope * own_arm(prediction.zero, arm))
            mean *= (rng.random(len(arm)) < counted) / counted
        if family.name in DISPERSED:
            size = np.exp(family.log_dispersion)
            mean *= rng.gamma(size, 1 / size, len(arm))
        return replace(observed, value=rng.poisson(mean) * 1.0)
    if isinstance(outcome, Binary):
        return replace(observed, value=rng.binomial(1, expit(link)) * 1.0)
    # A row keeps its own residual, so the noise need not be normal.
    return replace(observed, value=observed.value + link - own_arm(prediction.link, 1 - arm))


def _times(
    outcome: Survival, observed: Observed, link: Array, arm: Array, rng: np.random.Generator
) -> Observed:
    """Draw events from the fitted hazards, and censoring from its Kaplan-Meier curve."""
    needed = rng.exponential(size=len(arm)) / np.exp(link)
    bins = [np.searchsorted(hazards.cumsum(), needed) for hazards in outcome.learned["hazards"]]
    event = np.append(outcome.learned["centres"], np.inf)[np.where(arm == 1, bins[1], bins[0])]
    known = observed.take(observed.present)
    moment, at_risk = risk_set_sums(known.value, np.ones(len(known.value)))
    censored = 1 - np.cumprod(1 - np.bincount(moment, 1 - known.extra) / at_risk)
    times = np.unique(known.value)
    censoring = times.take(np.searchsorted(censored, rng.random(len(arm))), mode="clip")
    return Observed(np.minimum(event, censoring), (event <= censoring) * 1.0)
