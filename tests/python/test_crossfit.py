"""The parts of cross-fitting: blends, trees, the refit, folds, and the compiled stack."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Control, fit_mtcnnlstm
from mtcnnlstm.crossfit.folds import assign_folds
from mtcnnlstm.data.covariates import Covariates
from mtcnnlstm.data.observed import Values
from mtcnnlstm.features.basis import Basis, screened
from mtcnnlstm.features.coding import Coding
from mtcnnlstm.features.default import DefaultFeatures
from mtcnnlstm.inference.estimates import effective_rows
from mtcnnlstm.learners.blend import blend_weights
from mtcnnlstm.learners.likelihoods import Gaussian
from mtcnnlstm.learners.network.architecture import architecture
from mtcnnlstm.learners.regression import Candidates
from mtcnnlstm.learners.tasks import Task
from mtcnnlstm.learners.trees import Boosting, Leaves, Trees
from mtcnnlstm.scores.aipw import ArmScores
from mtcnnlstm.scores.residual_regression import residual_regression
from mtcnnlstm.study.sample import read_sample

ROWS = 4000
FOLDS = np.arange(ROWS) % 5
ONES = np.ones(ROWS)


def task_of(value, treated=None):
    treated = np.zeros(ROWS, int) if treated is None else treated
    return Task(Gaussian(), Values(value), Coding.of_arms(2), treated, ONES, FOLDS)


def test_a_blend_recovers_the_true_mixture_of_each_term():
    rng = np.random.default_rng(0)
    candidates, truth = rng.normal(size=(5, ROWS)), np.array([0.7, 0.3, 0, 0.2, 0.8])
    task = task_of(truth @ candidates + rng.normal(0, 0.3, ROWS))
    weights = blend_weights(task, [candidates[:3], candidates[3:]], 5)
    np.testing.assert_allclose(weights, np.tile(truth, (5, 1)), atol=0.02)


def test_a_folds_blend_ignores_which_candidate_its_own_rows_favour():
    rng = np.random.default_rng(0)
    candidates = rng.normal(size=(2, ROWS))
    value = np.where(FOLDS == 0, candidates[1], candidates[0]) + rng.normal(0, 0.3, ROWS)
    weights = blend_weights(task_of(value), [candidates], 5)
    assert weights[0, 0] == pytest.approx(1, abs=0.02)
    np.testing.assert_allclose(weights[1:, 0], 0.75, atol=0.03)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("jump", [0, 2])
def test_trees_find_a_step_in_the_effect_and_invent_none(jump, unit):
    rng = np.random.default_rng(0)
    columns, treated = rng.normal(size=(ROWS, 5)), rng.integers(2, size=ROWS)
    arm, effect, flat = treated - 0.5, 1 + jump * (columns[:, 2] > 0.3), np.zeros(ROWS)
    task = task_of(unit * (arm * effect + rng.normal(size=ROWS)), treated)
    trees = Trees.grow(task, Boosting(columns, 60), flat, flat[:, None], arm[:, None], inflation=1)
    whole = trees.candidates(columns, flat, flat[:, None])[1][2, :, 0] / unit
    assert np.sqrt(np.mean((whole - effect) ** 2)) < 0.15
    assert trees.whole_effect[0].has_splits == bool(jump)


def basis_for(x):
    data = pd.DataFrame(x).add_prefix("x")
    covariates = Covariates.learn(data, list(data))
    return Basis.of(DefaultFeatures.learn(covariates, 10), covariates, [x[:, 0]])


def sample_of(treated):
    return read_sample(pd.DataFrame({"z": treated}), [], "z", [])


def scores_of(residual, treated, change=None, effect=0.0):
    chances = np.outer(ONES, np.bincount(treated) / ROWS)
    return ArmScores.of(np.outer(ONES, [0, effect]), residual, chances, treated, 1, change).pair(
        0, 1
    )


def test_the_refit_removes_confounding_that_both_models_missed():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 3))
    missed = np.abs(x[:, 0]) + np.tanh(x[:, 1]) * np.tanh(x[:, 2])
    treated = rng.binomial(1, 1 / (1 + np.exp(0.8 - missed)))
    value = treated + missed + rng.normal(0, 0.5, ROWS)
    before = scores_of(value, treated).effect
    change = residual_regression(basis_for(x), value, sample_of(treated), FOLDS)
    after = scores_of(value, treated, change).effect
    assert before.mean() > 1.3
    assert after.mean() == pytest.approx(1, abs=3 * after.std() / ROWS**0.5)


def test_a_folds_refit_does_not_depend_on_its_own_residuals():
    rng = np.random.default_rng(0)
    basis, treated = basis_for(rng.normal(size=(ROWS, 2))), rng.integers(2, size=ROWS)
    residual = rng.normal(size=ROWS)
    before, after = (
        residual_regression(basis, residual + shift * (FOLDS == 0), sample_of(treated), FOLDS)
        for shift in (0, 5)
    )
    np.testing.assert_allclose((after - before)[FOLDS == 0], 0, atol=1e-9)
    assert (after - before)[FOLDS != 0].mean() == pytest.approx(5 / 4, abs=0.05)


@pytest.mark.parametrize(("bend", "share"), [(0, 0), (1, 1)])
def test_a_network_gets_weight_only_by_beating_the_regression(bend, share):
    rng = np.random.default_rng(0)
    x, treated = rng.normal(size=(ROWS, 3)), rng.integers(2, size=ROWS)
    truth = (x[:, 0] + bend * np.abs(x[:, 1]))[:, None] + [0, 1]
    task = task_of(truth[np.arange(ROWS), treated] + rng.normal(size=ROWS), treated)
    networks = truth + rng.normal(0, 0.2, (5, ROWS, 1))
    candidates, _, by_fold = Candidates.compare(task, basis_for(x), networks)
    assert [candidates.share, *by_fold] == [share] * 6
    assert np.std(candidates.link - truth) < 0.1


def test_a_cluster_that_is_also_a_covariate_is_seen_by_every_fold():
    data = pd.DataFrame({"site": pd.Categorical(np.arange(400) // 40), "z": np.arange(400) % 2})
    sample = read_sample(data, [], "z", ["site"], cluster="site")
    folds = assign_folds(sample, 5, np.random.default_rng(0))
    assert np.ptp(folds.reshape(10, 40), axis=1).min() > 0


def test_copies_in_a_cluster_count_as_one_row_and_share_a_fold(fit):
    copies = np.arange(len(fit.sample)).repeat(4)
    sample = replace(fit.sample.take(copies), clusters=copies)
    assert effective_rows(sample.observed[0].value, sample.weights, copies) == pytest.approx(500)
    assert not np.ptp(assign_folds(sample, 5, np.random.default_rng(0)).reshape(-1, 4), 1).any()


def test_a_folds_outcomes_do_not_reach_its_own_predictions(study, fit):
    """One fold's outcomes are put in the order of a covariate that has no bearing on them."""
    own, data = fit.splits[0].folds == 0, study.data.copy()
    ranked = data.index[own][np.argsort(data.x6[own])]
    for columns in (["y1"], ["y2"], ["y3", "event"]):
        data.loc[ranked, columns] = data.loc[own, columns].sort_values(columns[0]).to_numpy()
    planted = fit_mtcnnlstm(data, study.outcomes, "z", study.covariates, seed=1, progress=False)
    np.testing.assert_array_equal(planted.splits[0].folds, fit.splits[0].folds)
    for before, after in zip(fit.splits[0].held_out, planted.splits[0].held_out, strict=True):
        change = (after.link - before.link).mean(axis=1)
        inside, outside = (
            abs(np.polyfit(data.x6[rows], change[rows], 1)[0]) for rows in (own, ~own)
        )
        assert inside < outside / 5


def test_leaves_predict_as_lightgbm_does():
    import lightgbm

    rng = np.random.default_rng(0)
    x = rng.integers(-3, 4, (ROWS, 4)).astype(np.float32)
    y = (x[:, 0] > 0) * x[:, 1] + np.abs(x[:, 2]) + rng.normal(size=ROWS)
    model = lightgbm.train({"num_leaves": 4, "verbose": -1}, lightgbm.Dataset(x, y), 30)
    np.testing.assert_allclose(Leaves.parse(model.model_to_string()).predict(x), model.predict(x))


def test_the_default_network_is_the_same_in_numpy_as_in_tensorflow():
    from mtcnnlstm.learners.network.runtime import tf

    rng, network = np.random.default_rng(0), architecture("default")
    shapes = {"linear": (4,), "ramps": (3, 4), "history0": (8, 3)}
    given = (
        network.initial(rng, 2, shapes, np.zeros(3), (1, 0), Control()),
        {name: rng.normal(size=(7, *shape)) for name, shape in shapes.items()},
        [rng.normal(size=(1, 3, 7))],
    )
    arrays = tf.nest.map_structure(np.float32, given)
    tensors = tf.nest.map_structure(tf.constant, arrays)
    np.testing.assert_allclose(
        *(network.forward(*each, None) for each in (arrays, tensors)), atol=1e-5
    )


@pytest.mark.filterwarnings("ignore:TensorFlow is already running")
def test_other_row_counts_reuse_the_program_and_threads_change_nothing(study, fit):
    from mtcnnlstm.learners.network import training

    def effects(rows, threads):
        control = Control(steps=60, threads=threads)
        design = study.data.head(rows), study.outcomes, "z", study.covariates
        return fit_mtcnnlstm(*design, seed=1, control=control, progress=False).ate()

    effects(500, None)
    compiled = training._program.cache_info().misses
    assert effects(437, 1).equals(effects(437, 2))
    assert training._program.cache_info().misses == compiled


def test_a_wide_table_keeps_the_ramps_that_matter_and_every_column():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(500, 150))).add_prefix("x").assign(flag=[0, 1] * 250)
    covariates = Covariates.learn(data, list(data))
    labels = [np.asarray(data.x140**2 + data.x149 + rng.normal(size=500))]
    whole = DefaultFeatures.learn(covariates, 10)
    few = screened(whole, covariates, labels)
    before, after = whole.transform(covariates), few.transform(covariates)
    sources = few.columns.source[few.kept]
    assert {140, 149} < set(sources[:64])
    moved = pd.Index(whole.kept).get_indexer(few.kept)
    np.testing.assert_array_equal(after["linear"][:, :151], before["linear"][:, moved])
    np.testing.assert_array_equal(after["ramps"], before["ramps"][..., moved[:64]])
    basis = Basis.of(few, covariates, labels)
    assert set(sources[basis.curved[:2]]) == {140, 149}


def test_large_tables_keep_alternating_and_rare_columns_but_not_single_rows():
    row = np.arange(150_000)
    data = pd.DataFrame({"cycle": row % 2, "one": row == 7, "rare": row % 20_000 == 1})
    covariates = Covariates.learn(data, list(data))
    linear = DefaultFeatures.learn(covariates, 10).transform(covariates)["linear"]
    used = linear[:, np.ptp(linear, axis=0) > 0]
    np.testing.assert_array_equal(used > 0, data[["cycle", "rare"]].astype(bool))
    assert used.max() < 5


def test_many_small_levels_are_kept_since_together_they_can_confound():
    data = pd.DataFrame({"site": pd.Categorical(np.arange(600) // 4)})
    features = DefaultFeatures.learn(Covariates.learn(data, ["site"]), 10)
    assert len(features.kept) == 150


def test_the_refit_does_not_hide_what_the_models_predicted():
    rng = np.random.default_rng(0)
    treated = rng.integers(2, size=ROWS)
    basis = basis_for(rng.normal(size=(ROWS, 2)))
    residual = 0.8 * treated + rng.normal(size=ROWS)
    change = residual_regression(basis, residual, sample_of(treated), FOLDS)
    scores = scores_of(residual, treated, change, 0.2)
    assert np.diff(scores.fitted).mean() == pytest.approx(1, abs=0.1)
    np.testing.assert_allclose(scores.predicted, 0.2)


def test_the_outcomes_of_rows_with_no_weight_change_nothing(study):
    def effects(code):
        data = study.data.assign(w=1.0 * (study.data.index >= 50))
        data.loc[:49, ["y1", "y2"]] = code
        options = {"weights": "w", "seed": 1, "control": Control(steps=60), "progress": False}
        return fit_mtcnnlstm(data, study.outcomes, "z", study.covariates, **options).ate()

    pd.testing.assert_frame_equal(effects(0), effects(99999))
