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

Key = tuple[str, int]
CLIP = 0.01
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
    """

    propensity: Array
    response: tuple[Array | None, ...]
    censoring: tuple[Array | None, ...]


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


def assemble_design(held_out: dict[Key, Prediction], sample: Sample) -> Design:
    """Collect the held-out predictions of `design_outcomes`."""
    links = {key: own_arm(each.link, sample.treated) for key, each in held_out.items()}
    outcomes = range(len(sample.observed))
    return Design(
        expit(links["propensity", 0]) if sample.propensity is None else sample.propensity,
        tuple(expit(links["response", k]) if ("response", k) in links else None for k in outcomes),
        tuple(links.get(("censoring", k)) for k in outcomes),
    )


def clipped(probability: Array, *, above: bool = True) -> Array:
    """Keep a modelled probability away from 0 and, if `above`, from 1.

    The margin is `CLIP`, or less where the event is rare overall.
    """
    share = probability.mean()
    return np.clip(probability, min(CLIP, share / 10), 1 - min(CLIP, (1 - share) / 10) * above)
