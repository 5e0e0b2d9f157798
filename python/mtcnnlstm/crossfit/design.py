"""Models of how the data came about: who was treated, who was censored and whose outcome is known.

They train in a stack of their own, since sharing a trunk with the outcomes makes both worse.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..arrays import Array, own_arm
from ..inputs.sample import Sample
from ..outcomes import Binary, Observed, Outcome, Prediction, Survival, Target
from .ensemble import Ensemble

Key = tuple[str, int]
MARGINS = (0.01, 0.04)
_FEWEST_CENSORED = 10


class Assignment(Binary):
    """The treatment as an outcome, whose model must not read the treatment."""

    def target(self, observed: Observed) -> Target:
        return replace(super().target(observed), sees_treatment=False)


@dataclass(frozen=True)
class Design:
    """Held-out probabilities before any clipping. The tuples have an entry for each outcome.

    `response` is the chance that the outcome is known, and `censoring` the log relative hazard
    of censoring, both in the row's own arm. Each is None where it is not needed.
    `confounders` are the inputs that the networks rely on most, of shape (rows, confounders).
    """

    propensity: Array
    response: tuple[Array | None, ...]
    censoring: tuple[Array | None, ...]
    confounders: Array


def design_outcomes(
    outcomes: Sequence[Outcome], sample: Sample
) -> dict[Key, tuple[Outcome, Observed]]:
    """List what must be modelled, by its role and the number of its outcome."""
    ones = np.ones(len(sample))
    tasks: dict[Key, tuple[Outcome, Observed]] = {}
    if sample.propensity is None:
        tasks["propensity", 0] = Assignment("propensity"), Observed(sample.treated * 1.0, ones)
    for k, (outcome, observed) in enumerate(zip(outcomes, sample.observed, strict=True)):
        if not observed.present.all():
            tasks["response", k] = Binary("response"), Observed(observed.present * 1.0, ones)
        censored = (1 - observed.extra) * observed.present
        if isinstance(outcome, Survival) and censored.sum() >= _FEWEST_CENSORED:
            # An event at the same time comes first, so that row was not at risk of censoring.
            order = 2 * np.unique(observed.value, return_inverse=True)[1] + censored
            known = np.where(observed.present, order, np.nan)
            tasks["censoring", k] = Survival("censoring"), Observed(known, censored)
    return tasks


def assemble_design(held_out: dict[Key, Prediction], confounders: Array, sample: Sample) -> Design:
    """Collect the held-out predictions of `design_outcomes`."""
    links = {key: own_arm(each.link, sample.treated) for key, each in held_out.items()}
    outcomes = range(len(sample.observed))
    return Design(
        expit(links["propensity", 0]) if sample.propensity is None else sample.propensity,
        tuple(expit(links["response", k]) if ("response", k) in links else None for k in outcomes),
        tuple(links.get(("censoring", k)) for k in outcomes),
        confounders,
    )


def main_confounders(ensembles: Sequence[Ensemble], inputs: dict[str, Array], count: int) -> Array:
    """Return the `count` linear inputs with the largest first-layer weights in these ensembles."""
    linear = inputs["linear"]
    used = np.zeros(linear.shape[1])
    for ensemble in ensembles:
        weights = ensemble.stack.weights
        squares = np.sum(weights["linear"][:, :, : len(used)] ** 2, axis=1)
        # The inputs that have ramps come first, and in the same order.
        squares[:, : weights["ramps"].shape[3]] += np.sum(weights["ramps"] ** 2, axis=(1, 2))
        shares = np.mean([blend.levels.T.ravel() for blend in ensemble.blends], axis=0)
        size = shares @ np.sqrt(squares)
        used += size / (size.sum() + 1e-300)
    varying = np.flatnonzero(np.ptp(linear, axis=0) > 0)
    return linear[:, varying[np.argsort(-used[varying])[:count]]]


def clipped(probability: Array, *, above: bool = True) -> Array:
    """Keep a modelled probability away from 0 and, if `above`, from 1.

    The margin is 5 / (sqrt(n) log n), held within `MARGINS`,
    or less where the event is rare overall.
    """
    rows, share = len(probability), probability.mean()
    margin = np.clip(5 / (np.sqrt(rows) * np.log(rows)), *MARGINS)
    return np.clip(probability, min(margin, share / 5), 1 - min(margin, (1 - share) / 5) * above)
