"""One split into folds: what must be modelled, and what the learner made of it."""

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
        The held-out predictions of the outcomes; of each arm's probability, which a dose does not
        have; and of whether an outcome is known, which is None where hardly any are missing.
    candidates
        For each of the `tasks_of` the fit, by its name.
    own_links
        The outcomes' links as `cate` gives them for these rows, if not the held-out ones.
    tables, complier_tables
        The score tables of the default estimands, as they were when the fit was made. The second
        are those that `complier_means` takes, if there is an instrument.
    """

    folds: Array
    held_out: tuple[Prediction, ...]
    propensity: Array | None
    response: tuple[Array | None, ...]
    candidates: Mapping[str, Candidates]
    own_links: tuple[Array, ...] = ()
    tables: tuple[ScoreTable, ...] = ()
    complier_tables: tuple[ScoreTable, ...] = ()

    @property
    def own_predictions(self) -> list[Prediction]:
        """Each outcome's prediction for the rows of the fit."""
        links = self.own_links or [each.link for each in self.held_out]
        return [replace(each, link=link) for each, link in zip(self.held_out, links, strict=True)]


def assignment_keys(sample: Sample) -> list[str]:
    """Name the tasks of the treatment's models."""
    return [f"assignment:{code}" for code in range(sample.coding.modified)]


def certain(sample: Sample, arm: int) -> bool:
    """Say whether everybody in one arm of an instrument has the same uptake."""
    assert sample.uptake is not None
    return not np.ptp(sample.uptake[(sample.assigned == arm) & (sample.weights > 0)])


def tasks_of(outcomes: Sequence[Outcome], sample: Sample, folds: Array) -> dict[str, Task]:
    """List what must be modelled, outcomes first, by its role and the number of its outcome."""
    pairs = list(enumerate(zip(outcomes, sample.observed, strict=True)))
    tasks = {f"outcome {k}": sample.task(each.likelihood, seen, folds) for k, (each, seen) in pairs}
    if sample.propensity is None:
        pairs_of = zip(
            assignment_keys(sample), sample.treatment.assignment(sample.assigned), strict=True
        )
        tasks |= {key: sample.task(*each, folds, given_treatment=False) for key, each in pairs_of}
    if sample.uptake is not None and any(varies := [not certain(sample, arm) for arm in (0, 1)]):
        uptake = Values(sample.uptake * 1.0).only(np.array(varies)[sample.assigned])
        tasks["uptake"] = sample.task(Bernoulli(), uptake, folds, given_treatment=all(varies))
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
        return expit(own_arm(predictions[key].link, sample.assigned)) if key in tasks else None

    propensities = sample.propensity
    if propensities is None and not sample.coding.ordered:
        links = np.column_stack([predictions[key].link[:, 0] for key in assignment_keys(sample)])
        propensities = sample.coding.propensities(links)
    return learned.ensemble, Split(
        folds,
        tuple(learned.held_out[:main]),
        propensities,
        tuple(chance(f"response {k}") for k in range(main)),
        dict(zip(tasks, learned.candidates, strict=True)),
        tuple(learned.own_links),
    )
