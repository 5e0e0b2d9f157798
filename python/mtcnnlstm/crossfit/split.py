"""One split into folds: what must be modelled, and what the learner made of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, own_arm
from ..core.progress import Report
from ..data.observed import Values
from ..learners.ensemble import Ensemble
from ..learners.learner import Learner
from ..learners.likelihoods import Bernoulli
from ..learners.regression import Candidates
from ..learners.tasks import Prediction, Task
from ..outcomes import Outcome
from ..scores.table import ScoreTable
from ..study.sample import Sample
from .folds import assign_folds

# With fewer missing outcomes than this, a model of who responds would only add noise.
_FEWEST_MISSING = 10


@dataclass(frozen=True)
class Split:
    """What one split knows about the rows. The tuples have an entry for each outcome.

    Attributes
    ----------
    held_out, propensity, response
        The held-out predictions of the outcomes, of the treatment, and of whether an outcome is
        known; the last is None where hardly any are missing.
    candidates
        For each of the `tasks_of` the fit, by its name.
    own_links
        The outcomes' links as `cate` gives them for these rows, if not the held-out ones.
    tables
        The score tables of the default estimands, as they were when the fit was made.
    """

    folds: Array
    held_out: tuple[Prediction, ...]
    propensity: Array
    response: tuple[Array | None, ...]
    candidates: Mapping[str, Candidates]
    own_links: tuple[Array, ...] = ()
    tables: tuple[ScoreTable, ...] = ()

    @property
    def own_predictions(self) -> list[Prediction]:
        """Each outcome's prediction for the rows of the fit."""
        links = self.own_links or [each.link for each in self.held_out]
        return [replace(each, link=link) for each, link in zip(self.held_out, links, strict=True)]


def tasks_of(outcomes: Sequence[Outcome], sample: Sample, folds: Array) -> dict[str, Task]:
    """List what must be modelled, outcomes first, by its role and the number of its outcome."""
    pairs = list(enumerate(zip(outcomes, sample.observed, strict=True)))
    tasks = {f"outcome {k}": sample.task(each.likelihood, seen, folds) for k, (each, seen) in pairs}
    if sample.propensity is None:
        assignment = sample.treatment.assignment(sample.treated)
        tasks["propensity"] = sample.task(*assignment, folds, given_treatment=False)
    for k, (outcome, observed) in pairs:
        if np.sum(~observed.present & (sample.weights > 0)) >= _FEWEST_MISSING:
            tasks[f"response {k}"] = sample.task(Bernoulli(), Values(observed.present * 1.0), folds)
        for role, task in outcome.nuisance_tasks(observed.counted(sample.weights)).items():
            tasks[f"{role} {k}"] = sample.task(*task, folds)
    return tasks


def cross_fit(
    sample: Sample,
    outcomes: Sequence[Outcome],
    learner: Learner,
    count: int,
    rng: np.random.Generator,
    report: Report,
) -> tuple[Ensemble, Split]:
    """Deal the rows into `count` folds, and have every task learned."""
    folds, main = assign_folds(sample, count, rng), len(outcomes)
    tasks = tasks_of(outcomes, sample, folds)
    listed = list(tasks.values())
    learned = learner.cross_fit(listed[:main], listed[main:], rng, report)
    predictions = dict(zip(tasks, learned.held_out, strict=True))

    def chance(key: str) -> Any:
        return expit(own_arm(predictions[key].link, sample.treated)) if key in tasks else None

    return learned.ensemble, Split(
        folds,
        tuple(learned.held_out[:main]),
        chance("propensity") if sample.propensity is None else sample.propensity,
        tuple(chance(f"response {k}") for k in range(main)),
        dict(zip(tasks, learned.candidates, strict=True)),
        tuple(learned.own_links),
    )
