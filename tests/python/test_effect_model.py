"""The last stage of individual effects, on plain arrays."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from mtcnnlstm import Survival
from mtcnnlstm.data.observed import Events, Values
from mtcnnlstm.features.coding import Coding
from mtcnnlstm.features.modifiers import ModifierTerms
from mtcnnlstm.learners.effect_model import EffectModel, Loss
from mtcnnlstm.learners.likelihoods import Gaussian
from mtcnnlstm.learners.tasks import Prediction, Task
from mtcnnlstm.numerics import single_effects as sparse
from mtcnnlstm.study.sample import Sample
from mtcnnlstm.treatments.two_arms import TwoArms

ROWS = 600
FOLDS, TERMS = np.arange(ROWS) % 5, ModifierTerms(np.arange(4), np.ones(4), 0, 1)


def test_one_single_effect_is_exact_bayesian_model_averaging():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 3))
    y = 0.5 * x[:, 0] + rng.normal(size=30)
    models = [(sparse._ABSENT * stats.norm.pdf(y).prod(), np.zeros(3), np.zeros((3, 3)))]
    for used, chance in (([1, 0, 0], 0.6), ([0, 1, 1], 0.4)):
        for scale, weight in zip(sparse._SCALES / 30, sparse._SCALE_PRIOR, strict=True):
            prior = scale * np.diag(used)
            marginal = x @ prior @ x.T + np.eye(30)
            gain = prior @ x.T @ np.linalg.inv(marginal)
            evidence = (
                (1 - sparse._ABSENT)
                * chance
                * weight
                * stats.multivariate_normal.pdf(y, cov=marginal)
            )
            models.append((evidence, gain @ y, prior - gain @ x @ prior))
    weights, means, covariances = map(np.array, zip(*models, strict=True))
    groups, prior = np.array([[0, 3], [1, 2]]), np.array([0.6, 0.4])
    mean, covariance = sparse.single_effects(x.T @ x, x.T @ y, 30, groups, prior, count=1)
    np.testing.assert_allclose(mean, np.average(means, 0, weights), 1e-6)
    between = np.cov(means.T, aweights=weights, bias=True)
    np.testing.assert_allclose(covariance(), np.average(covariances, 0, weights) + between, 1e-6)


def learned(seed, effect, candidates=lambda x, rng: np.zeros((5, 1, ROWS)), baseline_error=0):
    """Return the covariates, each row's own effect, the model, and the rows' pseudo-outcomes."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, 4))
    propensity = expit(x[:, 0])
    z, noise = rng.binomial(1, propensity), rng.normal(size=ROWS)
    task = Task(
        Gaussian(),
        Values(x[:, 0] + z * effect(x) + noise),
        Coding.of_arms(2),
        z,
        np.ones(ROWS),
        FOLDS,
    )
    link = x[:, 0] + baseline_error * x[:, 0] ** 2
    design, given = TERMS.matrix({"linear": x, "ramps": np.zeros((ROWS, 1, 4))}), candidates(x, rng)
    loss, given = Loss.around(task, link, 0, (z - propensity)[:, None]), given[..., None]
    model, own = EffectModel.learn(loss, given, TERMS, design)
    by_fold = np.array([model.effect(-1, fold, given[fold], design) for fold in range(5)])
    return x, task.held_out(by_fold[..., 0]) - own[:, 0], model, noise * (z - propensity)


def test_a_wrong_baseline_is_not_taken_for_an_effect():
    slopes = []
    for seed in range(40):
        x, effects, *_ = learned(seed, lambda x: 1 + x[:, 1], baseline_error=0.5)
        slopes.append(np.linalg.lstsq(np.column_stack([x[:, :2], np.ones(ROWS)]), effects)[0])
    np.testing.assert_allclose(np.mean(slopes, axis=0), [0, 1, 1], atol=0.1)


def test_a_rows_own_effect_does_not_follow_its_own_noise():
    gaps = []
    for seed in range(150):
        _, effects, _, noise = learned(seed, lambda x: 0.3)
        gaps.append(np.mean(noise * np.sign(effects - np.median(effects))))
    assert abs(np.mean(gaps)) < 3 * stats.sem(gaps)


@pytest.mark.parametrize("stepped", [False, True])
def test_trees_get_weight_only_if_the_effect_has_a_step(stepped):
    def step(x):
        return 1.6 * (x[:, 1] > 0) - 0.8

    def candidates(x, rng):
        return np.tile([0 * x[:, 1], 0 * x[:, 1], step(x)], (5, 1, 1))

    effect = (lambda x: 1.5 * step(x)) if stepped else (lambda x: x[:, 1])
    weights = [learned(seed, effect, candidates)[2].weights[-1, -1] for seed in range(20)]
    assert np.median(weights) > 0.7 if stepped else np.median(weights) < 0.05


def test_arms_with_the_same_times_and_hazards_have_the_same_restricted_mean():
    rng, treated = np.random.default_rng(0), np.repeat([0, 1], 300)
    observed = Events(np.tile(rng.exponential(size=300), 2), np.ones(600))
    sample = Sample(
        None, TwoArms("z", ("0", "1")), treated, (observed,), np.ones(600), None, None, {}
    )
    # The two links lie on either side of a point at which the baseline's groups are cut.
    outcome, link = Survival("t", "e", 2), np.tile([0.0249, 0.0251], (600, 1))
    calibration = outcome.calibrate(observed, sample, Prediction(link))
    control, arm = outcome.mean(Prediction(link, None, calibration))[0]
    assert arm == pytest.approx(control, abs=1e-6)
    assert control == pytest.approx(np.minimum(observed.value, 2).mean(), abs=1e-3)
