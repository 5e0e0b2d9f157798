"""What a large table does to save memory changes no number, and long work shows its progress."""

import gc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Control, InputError, fit_mtcnnlstm, simulate_copula_paper
from mtcnnlstm.core import progress, rowwise
from mtcnnlstm.core.garbage import uncollected
from mtcnnlstm.crossfit import state
from mtcnnlstm.features import default
from mtcnnlstm.learners import learner, recipes
from mtcnnlstm.numerics import ridge
from mtcnnlstm.scores.balancing import Balancing


def fitted(**options):
    study = simulate_copula_paper(900, seed=3)
    data = study.data.assign(high=study.data.x2 > 0)
    data.loc[:39, "y1"] = np.nan
    options = {"seed": 1, "control": Control(steps=60, repeats=1), "progress": False} | options
    return fit_mtcnnlstm(data, study.outcomes, "z", study.covariates, **options)


def test_columns_computed_on_demand_and_freed_workings_give_the_same_results(monkeypatch):
    stored = fitted()
    monkeypatch.setattr(rowwise, "_MOST_STORED", 0)
    monkeypatch.setattr(state, "_MOST_LINKS", 0)
    computed = fitted()
    assert isinstance(computed.basis().curves, rowwise.Computed)
    for result in (
        lambda fit: fit.ate(),
        lambda fit: fit.ate(target="treated", by="high"),
        lambda fit: fit.cate(),
        lambda fit: fit.row_scores(),
    ):
        pd.testing.assert_frame_equal(result(computed), result(stored), rtol=1e-4, atol=1e-5)


def test_chunks_that_threads_share_give_the_same_bits_as_one_thread(monkeypatch):
    whole = fitted()
    monkeypatch.setattr(ridge.Terms, "chunk", 70)
    monkeypatch.setattr(state, "_MOST_LINKS", 0)
    one, two = (
        replace(whole, control=Control(threads=count), splits=(replace(split, tables=()),))
        .estimated(whole.basis())
        .ate()
        for count in (1, 2)
        for split in whole.splits
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    pd.testing.assert_frame_equal(one, whole.ate(), rtol=1e-8)


@pytest.mark.parametrize(("most_links", "splits"), [(0, 1), (10**6, 2)])
def test_a_fit_adjusts_each_outcome_once_in_each_split(most_links, splits, monkeypatch):
    learn, learned = Balancing.learn, []

    def counted(*arguments):
        learned.append(arguments[-1] is None)  # The jackknife gives its penalties.
        return learn(*arguments)

    monkeypatch.setattr(Balancing, "learn", counted)
    monkeypatch.setattr(state, "_MOST_LINKS", most_links)
    monkeypatch.setattr(state, "splits_needed", lambda error: splits)
    fit = fitted(control=Control(steps=60))
    fit.ate()
    assert len(fit.splits) == splits
    assert sum(learned) == 3 * splits


@pytest.mark.parametrize(
    ("rows", "histories", "count"),
    [([8e4, 1e6], False, 2), ([7e4, 1e6], False, 4), ([1e6], True, 4)],
)
def test_fewer_recipes_serve_only_if_every_outcome_has_many_rows(rows, histories, count):
    assert len(recipes.outcome_recipes(np.array(rows), histories)) == count


@pytest.mark.parametrize(
    ("module", "limit", "size"),
    [
        (default, "MOST_VALUES", "900 rows by 6 covariate columns"),
        (state, "MOST_PREDICTIONS", "900 rows by 2 arms by 3 outcome"),
    ],
)
def test_a_table_past_a_limit_is_refused_before_any_training(module, limit, size, monkeypatch):
    monkeypatch.setattr(module, limit, 5399)
    done = []
    with pytest.raises(InputError, match=f"{size}.* is beyond the limit"):
        fitted(progress=done.append)
    assert not done


def test_results_do_not_depend_on_the_threads():
    fit = fitted()
    one, two = (replace(fit, control=Control(threads=count)) for count in (1, 2))
    for result in (
        lambda fit: fit.ate(by="high", estimand="risk", outcomes="y3", horizon=[0.5, 1]),
        lambda fit: fit.ate(by="high", outcomes=["y3", "y1"]),
        lambda fit: fit.compare_fit(),
        lambda fit: fit.policy_budget({"y2": 1}, budgets=[0.3]),
    ):
        pd.testing.assert_frame_equal(result(one), result(two), check_exact=True)


def test_the_progress_of_a_fit_and_of_a_report_rises_to_the_end(tmp_path):
    fitting, writing = [], []
    fitted(progress=fitting.append).write_report(tmp_path / "a.html", progress=writing.append)
    for shares in (fitting, writing):
        assert shares == sorted(shares)
        assert 0 < shares[-2] <= shares[-1] == 1


def test_a_long_result_shows_a_bar_under_its_name_unless_told_not_to(fit, monkeypatch, capsys):
    fit.ate(target="treated")
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "_DELAY", 0)
    fit.ate(target="treated", progress=False)
    assert not capsys.readouterr().err
    fit.ate(target="treated")
    assert "ate()" in capsys.readouterr().err


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("enabled", [False, True])
def test_an_import_leaves_the_garbage_collector_as_it_was(enabled, frozen):
    gc.enable() if enabled else gc.disable()
    gc.freeze() if frozen else gc.unfreeze()
    with uncollected():
        assert not gc.isenabled()
    assert (gc.isenabled(), gc.get_freeze_count() > 0) == (enabled, frozen)
    gc.enable()
    gc.unfreeze()


def test_a_later_fit_does_not_touch_the_garbage_collector(monkeypatch):
    fitted()
    calls = []
    for name in ("disable", "freeze"):
        monkeypatch.setattr(gc, name, lambda name=name: calls.append(name))
    fitted()
    assert not calls


@pytest.mark.parametrize(
    ("found", "runs"),
    [((1, 1), [4]), ((3, 3), [4, 4]), ((3, 5), [4, 4, 2]), ((5, 5), [4, 2])],
)
def test_training_goes_on_where_a_brisk_one_may_have_missed_a_strong_signal(
    found, runs, monkeypatch
):
    steps, train = [], learner.train_stacks

    def two_steps(run):
        schedule = replace(run.schedule, learning_rates=np.full(2, 0.01))
        return replace(run, schedule=schedule, phases=1.0)

    def briefly(plans, *others):
        steps.append([len(run.schedule.learning_rates) for run in plans[0].runs])
        cut = [replace(plan, runs=list(map(two_steps, plan.runs))) for plan in plans]
        return train(cut, *others)

    monkeypatch.setattr(learner, "train_stacks", briefly)
    monkeypatch.setattr(learner, "_signal", lambda *_: found[len(steps) > 1])
    study = simulate_copula_paper(2000, seed=3)
    control = Control(repeats=1)
    fit_mtcnnlstm(study.data, study.outcomes, "z", study.covariates, seed=1, control=control)
    assert list(map(len, steps)) == runs
    assert all(sum(later) > sum(steps[0]) for later in steps[1:])
