"""SHAP values are Shapley values, by the user's covariates, and add up to the effect."""

from itertools import permutations

import numpy as np
import pytest

from mtcnnlstm import (
    Continuous,
    Control,
    InputError,
    OverlapWarning,
    Trajectory,
    fit_mtcnnlstm,
    plot_shap,
    shap_importance,
)
from mtcnnlstm.explain import games
from mtcnnlstm.explain.games import shapley
from mtcnnlstm.explain.views import case

pytest.importorskip("shap")


def test_values_are_mean_contributions_over_all_orders_of_the_players():
    rng, players = np.random.default_rng(1), np.array([0, 1, 1, 2, 3])
    explained, background, shares = (
        rng.normal(size=(3, 5)),
        rng.normal(size=(4, 5)),
        np.arange(4) / 6,
    )

    def model(x):
        return np.column_stack([x[:, 0] * x[:, 1] * np.exp(x[:, 3]) + x[:, 2], x[:, 4] ** 2])

    expected = np.zeros((3, 2, 4))
    for row, own in enumerate(explained):
        for order in permutations(range(4)):
            mixed = background.copy()
            for player in order:
                before = shares @ model(mixed)
                mixed[:, players == player] = own[players == player]
                expected[row, :, player] += (shares @ model(mixed) - before) / 24
    values, baseline = shapley(model, explained, background, shares, players, 16, 1)
    np.testing.assert_allclose(values, expected, atol=1e-9)
    np.testing.assert_allclose(baseline, shares @ model(background))


@pytest.mark.parametrize("count", [1, 2, 40])
def test_an_additive_model_is_explained_exactly_with_any_number_of_players(count):
    x, slopes = np.random.default_rng(1).normal(size=(6, count)), np.arange(1, count + 1)
    arguments = x[:1], x[1:], np.full(5, 0.2), np.arange(count), 100 + 4 * count, 1
    values, _ = shapley(lambda rows: rows @ slopes[:, None], *arguments)
    np.testing.assert_allclose(values[0, 0], (x[0] - x[1:].mean(axis=0)) * slopes, atol=1e-8)


@pytest.mark.parametrize("size", [1, 3, 30])
def test_default_values_are_exact_where_players_interact_in_pairs(size, monkeypatch):
    monkeypatch.setattr(games, "_BATCH_VALUES", 200)
    monkeypatch.setattr(games, "_BATCH_ROWS", 200)
    rng, players = np.random.default_rng(1), np.array([0, 1, 1, 2, 3, 4, 5, 6])
    explained, background = rng.normal(size=(4, 8)), rng.normal(size=(size, 8))
    arguments = explained, background, rng.dirichlet(np.ones(size)), players

    def model(x):
        return np.column_stack([x.sum(axis=1) ** 2, np.exp(x[:, 0] * x[:, 7]) + x[:, 1]])

    exact, _ = shapley(model, *arguments, 128, 1)
    np.testing.assert_allclose(shapley(model, *arguments, None, 1)[0], exact, atol=1e-8)


def test_default_values_are_near_the_exact_ones_however_many_rows_are_explained():
    rng, players, shares = np.random.default_rng(1), np.arange(8), np.arange(20) / 190
    explained, background = rng.normal(size=(300, 8)), rng.normal(size=(20, 8))

    def model(x):
        return (np.tanh(x[:, :4].sum(axis=1)) + x[:, 4] * x[:, 5] + x[:, 6] ** 2)[:, None]

    exact, _ = shapley(model, explained, background, shares, players, 256, 1)
    many, baseline = shapley(model, explained, background, shares, players, None, 1)
    few, _ = shapley(model, explained[:3], background, shares, players, None, 1)
    np.testing.assert_allclose(few, many[:3], atol=1e-9)
    np.testing.assert_allclose(many.sum(axis=2) + baseline, model(explained), atol=1e-9)
    assert np.std(many - exact) < 0.1 * np.std(exact)


@pytest.mark.parametrize("scale", ["response", "link"])
def test_values_add_up_to_the_predicted_effect(fit, study, scale):
    new = study.data.head(4).set_axis(list("dcba")).assign(x2=[np.nan, 0, 1, 2])
    values = fit.shap_values(new, scale=scale, background=10, coalitions=30)
    groups = values.groupby(["row", "outcome"], sort=False)
    total = groups.shap.sum() + groups.baseline.first()
    with pytest.warns(OverlapWarning, match="'x2' is missing"):
        np.testing.assert_allclose(total, fit.cate(new, scale=scale).stack(), atol=1e-5)
    np.testing.assert_allclose(case(values, "c", 2).groupby("outcome").end.last(), total["c"])
    assert values.label[1] == "missing"


def test_progress_rises_to_the_end(fit):
    shares = []
    fit.shap_values(rows=60, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


@pytest.mark.parametrize("coalitions", [None, 30])
def test_the_seed_alone_decides_the_values(fit, coalitions):
    options = {"rows": 3, "background": 5, "coalitions": coalitions}
    before = np.random.get_state()  # noqa: NPY002
    first = fit.shap_values(**options)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002
    assert first.equals(fit.shap_values(**options))
    assert not first.equals(fit.shap_values(**options, seed=2))


def test_a_category_and_a_history_are_one_player_each_and_the_modifier_ranks_first(study):
    group = np.resize(["$a", "b$", "$\\c$"], 500)
    data = study.data.assign(group=group, y1=lambda d: d.y1 + 3 * d.z * (group == "b$"))
    history = Trajectory("history", columns=["x3", "x4", "x5", "x6"], times=[0, 1, 2, 3])
    covariates = ["x1", history, "group"]
    fit = fit_mtcnnlstm(data, Continuous("y1"), "z", covariates, seed=1, control=Control(steps=200))
    values = fit.shap_values(rows=30)
    assert values.covariate[:3].tolist() == ["x1", "history", "group"]
    assert shap_importance(values).covariate[0] == "group"
    by_level = values[values.covariate == "group"].groupby("label").shap.mean()
    assert by_level["b$"] - by_level["$a"] == pytest.approx(3, abs=0.75)
    for kind in ("importance", "dependence", "case"):
        plot_shap(values, kind).draw_without_rendering()
    with pytest.raises(InputError, match="no covariate 'x3'"):
        plot_shap(values, "dependence", covariate="x3")
