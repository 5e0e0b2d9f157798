"""The weight K that undoes censoring and delayed entry: the chance of being at risk, if alive.

Without delayed entry it is the chance G of being uncensored. With it, K is proportional to G times
the chance of having entered, which a Cox model in reversed time gives. The constant follows from
this: among people with any covariates, 1 / K at the event, or else at the horizon, has a mean of 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..core.arrays import Array, chunks, own_arm
from ..core.threads import in_parts
from ..data.observed import Counts
from ..learners.glm import glm
from ..learners.likelihoods import CountLikelihood
from ..numerics.hazards import BINS, CHUNK, baseline_hazards
from ..study.sample import Sample
from .binned import Binned
from .residuals import Nuisance

UNCENSORED_FLOOR = 0.02
_LEAST_WEIGHT_CAP, _FEWEST_AT_RISK = 4, 3
# The prior SD of the slopes of log K's constant on the links.
_PRIOR_SD = 0.5


@dataclass(frozen=True)
class Part:
    """Some rows, with their baselines as `Binned.hazards` gives them.

    Attributes
    ----------
    modelled, followed : (bins, rows)
        K given the covariates, and the same with its floors.
    """

    rows: Array
    hazards: Array
    modelled: Array
    followed: Array


def by_part(
    work: Callable[[Part], None], binned: Binned, present: Array, sample: Sample, nuisance: Nuisance
) -> int:
    """Work on every row once, a few at a time. Count those whose K is raised to the floor."""
    count, delayed = len(present), binned.first.any()
    links = [
        np.zeros(count) if each is None else each for each in (nuisance.censoring, nuisance.entry)
    ]
    # No row outweighs its arm's usual weight by more than a factor that grows with the rows.
    cap, strata = max(_LEAST_WEIGHT_CAP, count**0.2), binned.strata(sample)[0]
    few = _FEWEST_AT_RISK / np.bincount(strata).max()
    floor = min(UNCENSORED_FLOOR, few) if delayed else UNCENSORED_FLOOR

    def worked(hazards: Array, given: _Chances, usual: _Chances, rows: Array) -> int:
        modelled = given.of(rows)
        followed = np.maximum(modelled, usual.of(rows) / cap)
        work(Part(rows, hazards, modelled, np.maximum(followed, floor)))
        at_last = followed[binned.last[rows], np.arange(len(rows))]
        return 0 if delayed else int(np.sum((at_last < floor) & present[rows]))

    floored = 0
    for own, others in nuisance.parts():
        weights, members = sample.weights * (present & others), np.flatnonzero(own)
        hazards = binned.hazards(nuisance.prediction, sample, weights)
        given = _Chances.learn(binned, sample, weights, np.array(links), nuisance)
        usual = _Chances.learn(binned, sample, weights, np.zeros((2, count)), None)
        some = chunks(len(members), max(CHUNK * BINS // hazards.shape[2], 64))
        floored += sum(in_parts(partial(worked, hazards, given, usual), (members[c] for c in some)))
    return floored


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
        counted = (first <= last) & (ended | (last == end))
        unscaled = cls(strata, relative, cumulative, np.ones(len(strata)))
        # The constant starts from K being alike for all rows, at the times when people leave.
        leaving = np.bincount(last, weights * counted, end + 1) / (weights @ counted)
        some = chunks(len(strata), max(CHUNK * BINS // shape[1], 64))
        scale = 1 / (np.concatenate([leaving @ unscaled.of(rows) for rows in some]) + 1e-300)
        at_last = scale * np.exp(-np.sum(relative * cumulative[:, strata, last], axis=0))
        totals = counted / np.maximum(at_last, 1e-2)
        means = np.bincount(strata, weights * totals) / np.bincount(strata, weights)
        means = np.maximum(means, 1e-9)[strata]
        if nuisance is not None:
            indexes = np.column_stack([*links, own_arm(nuisance.prediction.links, sample.assigned)])
            indexes = np.clip(indexes, *np.quantile(indexes, [0.025, 0.975], axis=0))
            centres = [np.bincount(strata, each) / np.bincount(strata) for each in indexes.T]
            design = np.hstack([np.eye(shape[0])[strata], indexes - np.transpose(centres)[strata]])
            ridge = np.average((totals - means) ** 2 / means, weights=weights) / _PRIOR_SD**2 + 1
            slopes = glm(CountLikelihood(), Counts(totals, means), design, weights, ridge)
            means = means * np.exp(design @ slopes)
        return replace(unscaled, scale=scale * means)

    def of(self, rows: Array | slice) -> Array:
        """Return K, of shape (bins, rows)."""
        hazards = np.sum(self.relative[:, rows, None] * self.cumulative[:, self.strata[rows]], 0)
        return self.scale[rows] * np.exp(-hazards.T)
