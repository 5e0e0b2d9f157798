"""Fits whose networks are absent or given, for tests of the estimator that take many draws."""

from dataclasses import dataclass

import numpy as np

from mtcnnlstm import Control, Fit
from mtcnnlstm.crossfit.models import row_parts
from mtcnnlstm.crossfit.replicate import basis_of
from mtcnnlstm.crossfit.split import cross_fit, tasks_of
from mtcnnlstm.features.default import DefaultFeatures
from mtcnnlstm.learners.learner import Learned
from mtcnnlstm.learners.regression import Candidates, Regression
from mtcnnlstm.learners.tasks import Prediction
from mtcnnlstm.outcomes.resolving import resolved
from mtcnnlstm.study.sample import read_sample


@dataclass
class RegressionLearner:
    """GLMs alone, except where `links` gives a network's link for a task's number."""

    basis: object
    links: dict

    def cross_fit(self, outcomes, nuisances, rng, report):
        candidates = []
        for number, task in enumerate([*outcomes, *nuisances]):
            link = Regression.learn(task, self.basis, 0).fitted(self.basis, 0 * task.folds)
            given = np.reshape(self.links.get(number, 0 * link), (len(link), -1))
            network = np.broadcast_to(given, link.shape)[None]
            candidates.append(Candidates(float(number in self.links), link, network))
        return Learned(None, [Prediction(c.link, 0 * c.link) for c in candidates], candidates)


def regression_fit(data, outcomes, covariates, links=None, treatment="z", **roles):
    """Fit with that learner. `links` goes by the tasks' names."""
    outcomes = outcomes if isinstance(outcomes, list) else [outcomes]
    study = resolved(outcomes, data, treatment, covariates, roles)
    data, outcomes = study.data, study.outcomes
    sample = read_sample(data, study.readers, treatment, covariates, **roles)
    pairs = zip(outcomes, sample.observed, strict=True)
    outcomes = tuple(outcome.prepare(observed, sample) for outcome, observed in pairs)
    features = DefaultFeatures.learn(sample.covariates, 10)
    basis, names = basis_of(sample, features), list(tasks_of(outcomes, sample, sample.assigned))
    learner = RegressionLearner(basis, {names.index(key): links[key] for key in links or {}})
    empty = Fit(
        model="default",
        outcomes=outcomes,
        features=features,
        control=Control(threads=1),
        seed=0,
        **dict.fromkeys(["calibrations", "ensembles", "splits"], ()),
        **row_parts(sample, data),
    )
    learned = cross_fit(sample, outcomes, learner, 5, np.random.default_rng(0), None)
    return empty.extended([learned], basis)
