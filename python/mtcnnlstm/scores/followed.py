"""The weight K that undoes censoring and delayed entry: the chance of being at risk, if alive.

Without delayed entry it is the chance G of being uncensored. With it, K is proportional to G times
the chance of having entered, which a Cox model in reversed time gives. The constant follows from
this: among people with any covariates, 1 / K at the event, or else at the horizon, has a mean of 1.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, chunks, own_arm
from ..data.observed import Counts
from ..learners.glm import glm
from ..learners.likelihoods import CountLikelihood
from ..numerics.hazards import BINS, CHUNK, baseline_hazards
from ..study.sample import Sample
from .binned import Binned
from .residuals import Nuisance

UNCENSORED_FLOOR = 0.02
_LEAST_WEIGHT_CAP, _FEWEST_AT_RISK, _RIDGE = 4, 3, 1.0


@dataclass(frozen=True)
class Part:
    """Some rows, with their baselines as `Binned.hazards` gives them.

    Attributes
    ----------
    modelled, followed : (bins, rows)
        K given the covariates, and the same with its floors.
    floored
        The number of rows whose own K was raised to `UNCENSORED_FLOOR`.
    """

    rows: Array
    hazards: Array
    modelled: Array
    followed: Array
    floored: int


def parts(binned: Binned, present: Array, sample: Sample, nuisance: Nuisance) -> Iterator[Part]:
    """Yield every row once, a few at a time."""
    count, delayed = len(present), binned.first.any()
    links = [
        np.zeros(count) if each is None else each for each in (nuisance.censoring, nuisance.entry)
    ]
    # No row outweighs its arm's usual weight by more than a factor that grows with the rows.
    cap, strata = max(_LEAST_WEIGHT_CAP, count**0.2), binned.strata(sample)[0]
    few = _FEWEST_AT_RISK / np.bincount(strata).max()
    floor = min(UNCENSORED_FLOOR, few) if delayed else UNCENSORED_FLOOR
    for own, others in nuisance.parts():
        weights, members = sample.weights * (present & others), np.flatnonzero(own)
        hazards = binned.hazards(nuisance.prediction, sample, weights)
        given = _Chances.learn(binned, sample, weights, np.array(links), nuisance)
        usual = _Chances.learn(binned, sample, weights, np.zeros((2, count)), None)
        for part in chunks(len(members), max(CHUNK * BINS // hazards.shape[2], 64)):
            rows = members[part]
            modelled = given.of(rows)
            followed = np.maximum(modelled, usual.of(rows) / cap)
            at_last = followed[binned.last[rows], np.arange(len(rows))]
            floored = 0 if delayed else int(np.sum((at_last < floor) & present[rows]))
            yield Part(rows, hazards, modelled, np.maximum(followed, floor), floored)


@dataclass(frozen=True)
class _Chances:
    """K = scale * exp(-relative @ cumulative), for censoring before a bin and entry after it."""

    strata: Array
    relative: Array
    cumulative: Array
    scale: Array

    @classmethod
    def learn(
        cls, binned: Binned, sample: Sample, weights: Array, links: Array, nuisance: Nuisance | None
    ) -> _Chances:
        """Without a `nuisance`, the scale depends on the arm alone."""
        (strata, shape), first, last = binned.strata(sample), binned.first, binned.last
        ended, end, relative = binned.ends > 0, shape[1] - 1, np.exp(links)
        # Censoring at an edge comes after the events of its bin.
        lost = baseline_hazards(first, last - ended, ~ended, links[0], strata, weights, shape)
        before = lost.cumsum(axis=1)[:, :-1]
        cumulative = np.pad(before, [(0, 0), (1, 0)])[None]
        if not first.any():
            return cls(strata, relative[:1], cumulative, np.ones(len(strata)))
        joined = baseline_hazards(
            end - last, end - first, first > 0, links[1], strata, weights, shape
        )
        after = np.flip(joined.cumsum(axis=1) - joined, axis=1)
        cumulative = np.vstack([cumulative, after[None]])
        at_last = np.exp(-np.sum(relative * cumulative[:, strata, last], axis=0))
        counted = (first <= last) & (ended | (last == end))
        totals = counted / np.maximum(at_last, 1e-3 * np.quantile(at_last[counted], 0.9))
        means = np.bincount(strata, weights * totals) / np.bincount(strata, weights)
        scale = np.maximum(means, 1e-9)[strata]
        if nuisance is not None:
            indexes = np.column_stack([*links, own_arm(nuisance.prediction.links, sample.assigned)])
            centres = [np.bincount(strata, each) / np.bincount(strata) for each in indexes.T]
            design = np.hstack([np.eye(shape[0])[strata], indexes - np.transpose(centres)[strata]])
            slopes = glm(CountLikelihood(), Counts(totals, scale), design, weights, _RIDGE)
            scale = scale * np.exp(design @ slopes)
        return cls(strata, relative, cumulative, scale)

    def of(self, rows: Array) -> Array:
        """Return K, of shape (bins, rows)."""
        hazards = np.sum(self.relative[:, rows, None] * self.cumulative[:, self.strata[rows]], 0)
        return self.scale[rows] * np.exp(-hazards.T)
