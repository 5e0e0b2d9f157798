"""Curves by arm and the importance of windows, for a model whose effects are known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mtcnnlstm as mt
from mtcnnlstm.effects.histories import history_curves, history_importance
from mtcnnlstm.learners.tasks import Prediction
from mtcnnlstm.study.sample import read_sample

COLUMNS = [f"h{j}" for j in range(12)]


def known_model(times=range(12), others=(), **roles):
    """The effect is twice the reading at time 4, and the treated start 3 higher."""
    rng = np.random.default_rng(0)
    z = np.arange(3000) % 2
    data = pd.DataFrame(rng.normal(3 * z[:, None], 1, (len(z), 12)), columns=COLUMNS)
    data = data.assign(
        z=z, y=rng.normal(size=len(z)), w=1.0 * (data.h4 > 0), h0=data.h0.where(z > 0)
    )
    outcome, history = mt.Continuous("y"), mt.Trajectory("$h^$", COLUMNS, times)
    sample = read_sample(data, [outcome], "z", [history, *others], **roles)

    def predictions(covariates):
        arms = covariates.values[:, [4]] * [0, 2]
        return [Prediction(arms, arms)]

    parts = {"sample": sample, "treatment": sample.treatment, "predictions": predictions}
    model = SimpleNamespace(outcomes=[outcome], names=["y"], seed=1, complier_effects=(), **parts)
    model.imputed, model.imputations = (), [model]
    return model


def test_only_the_window_that_drives_the_effect_is_important():
    table = history_importance(known_model(), windows=4)
    assert table["start"].tolist() == [0, 2.75, 5.5, 8.25]
    assert table["importance"].tolist() == pytest.approx([0, 2 * np.hypot(1, 1.5), 0, 0], rel=0.05)


def test_curves_show_the_gap_between_arms_and_who_was_measured():
    table = history_curves(known_model()).set_index(["arm", "time"])
    np.testing.assert_allclose(table["mean"]["treated"], 3, atol=0.4)
    np.testing.assert_allclose(table["mean"]["control"][4:], 0, atol=0.4)
    assert table["mean"].between(table["lower_quartile"], table["upper_quartile"]).all()
    assert table["present"]["control"].tolist() == [0] + 11 * [1]


def test_rows_of_no_weight_do_not_count():
    model = known_model(weights="w")
    readings = model.sample.covariates.values[:, 4]
    expected = 2 * np.sqrt(np.mean((readings[readings > 0] - readings.mean()) ** 2))
    assert history_importance(model, windows=1)["importance"][0] == pytest.approx(expected, 0.05)


@pytest.mark.parametrize("times", [range(12), pd.date_range("2020-01-01", periods=12, freq="MS")])
def test_plots_draw_their_tables_and_take_names_literally(times, tmp_path):
    model = known_model(times)
    curves, importance = history_curves(model), history_importance(model)
    assert list(curves["time"][:12]) == list(times)
    lines, bars = mt.plot_history_curves(curves), mt.plot_history_importance(importance)
    lines.savefig(tmp_path / "curves.png")
    bars.savefig(tmp_path / "importance.png")
    np.testing.assert_array_equal(lines.axes[0].lines[1].get_ydata(), curves["mean"][12:])
    present, heights = curves.groupby("time")["present"].mean(), lines.axes[0].collections[-1]
    np.testing.assert_allclose(np.array(heights.get_segments())[:, 1, 1], 0.16 * present)
    assert [bar.get_height() for bar in bars.axes[0].patches] == list(importance["importance"])


def test_the_history_must_be_named_if_there_are_several():
    model = known_model(others=[mt.Trajectory("early", COLUMNS[:3])])
    assert len(history_curves(model, "early")) == 6
    with pytest.raises(mt.InputError, match="Name one as `history`"):
        history_curves(model)
    with pytest.raises(mt.InputError, match="must be one of"):
        history_importance(model, "late")
