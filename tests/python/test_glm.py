"""The folds' GLMs of a wide table set out from the GLM of all rows, and forget their own fold."""

import numpy as np
import pytest
from scipy.special import expit

from mtcnnlstm.data.observed import Counts, Events, Values
from mtcnnlstm.learners.glm import fold_glms, glm
from mtcnnlstm.learners.likelihoods import Bernoulli, CountLikelihood, Cox, Gaussian
from mtcnnlstm.numerics.ridge import FREE, Block, Terms

RNG, ROWS = np.random.default_rng(1), 500
X = RNG.normal(size=(ROWS, 320))
LINK = X[:, :10].sum(axis=1) / 4


@pytest.mark.parametrize(
    ("likelihood", "observed"),
    [
        (Gaussian(), Values(LINK + RNG.normal(size=ROWS))),
        (Bernoulli(), Values(1.0 * (RNG.random(ROWS) < expit(LINK)))),
        (CountLikelihood(), Counts(1.0 * RNG.poisson(np.exp(LINK)), np.ones(ROWS))),
        (Cox(), Events(RNG.exponential(np.exp(-LINK)), 1.0 * (RNG.random(ROWS) < 0.7))),
    ],
)
def test_they_predict_their_fold_as_a_fit_from_scratch_does(likelihood, observed):
    terms = Terms([Block(np.ones((ROWS, 1)), FREE), Block(X, 100)])
    design, weights = terms.matrix(slice(None), np.zeros(ROWS, int)), 0.5 + np.arange(ROWS) % 2
    trains = np.arange(ROWS) >= 100
    found, whole = fold_glms(likelihood, observed, terms, design, weights, [trains])
    ridge = terms.penalties[terms.membership]
    scratch = glm(likelihood, observed, design / ridge**0.5, weights * trains, 1) / ridge**0.5
    assert np.std(design[~trains] @ (found - scratch)) < 0.005
    assert np.std(design[~trains] @ (whole - scratch)) > 0.1
