"""Files from released formats open, and predict as they did when they were saved.

Never write these files again: a later format must migrate them.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import MtcnnlstmWarning, load

# The new rows have gaps that some of these studies lacked.
pytestmark = pytest.mark.filterwarnings("ignore:The study does not speak for")
SAVED = Path(__file__).with_name("saved")
EXPECTED = json.loads((SAVED / "format1.json").read_text())
EXPECTED |= json.loads((SAVED / "format1-more.json").read_text())
CROSS_FITTED = [model for model, results in EXPECTED.items() if "ate" in results]


def opened(model):
    if model not in CROSS_FITTED:
        return load(SAVED / f"format1-{model}.mtcnnlstm")
    with pytest.warns(MtcnnlstmWarning, match="effects come from today's estimator"):
        return load(SAVED / f"format1-{model}.mtcnnlstm")


@pytest.mark.parametrize("model", EXPECTED)
def test_format_1_predicts_as_it_did(model):
    fit, new = opened(model), pd.read_csv(SAVED / "new.csv").assign(randomised=lambda d: d.z)
    for result in ("cate", "predict"):
        np.testing.assert_allclose(getattr(fit, result)(new), EXPECTED[model][result], atol=1e-4)
    if "held_out" in EXPECTED[model]:
        np.testing.assert_allclose(fit.cate().head(), EXPECTED[model]["held_out"], atol=1e-6)


@pytest.mark.parametrize("model", CROSS_FITTED)
def test_format_1_gets_average_effects_near_those_that_it_had(model):
    fit, (estimate, error) = opened(model), np.transpose(EXPECTED[model]["ate"])
    assert np.all(np.abs(fit.ate()["estimate"] - estimate) < 1.5 * error)
    assert "Average effects" in repr(fit.summary())


@pytest.mark.parametrize("kind", ["fit", "predictor"])
def test_format_2_keeps_its_predictions_and_effects(kind):
    model, new = load(SAVED / f"format2-{kind}.mtcnnlstm"), pd.read_csv(SAVED / "new.csv")
    expected = json.loads((SAVED / "format2.json").read_text())
    np.testing.assert_allclose(model.cate(new), expected["cate"], atol=1e-5)
    np.testing.assert_allclose(model.predict(new), expected["predict"], atol=1e-5)
    if kind == "fit":
        np.testing.assert_allclose(model.ate().iloc[:, 2:7], expected["ate"], atol=1e-9)
        np.testing.assert_allclose(model.cate().head(), expected["held_out"], atol=1e-9)


@pytest.mark.parametrize("design", ["arms", "dose", "instrument", "causes", "recurrent"])
def test_format_3_keeps_its_predictions_and_effects(design):
    fit, new = load(SAVED / f"format3-{design}.mtcnnlstm"), pd.read_csv(SAVED / "new.csv")
    expected = json.loads((SAVED / "format3.json").read_text())[design]
    limits = ["estimate", "std_error", "conf_low", "conf_high"]
    np.testing.assert_allclose(fit.ate()[limits], expected["ate"], atol=1e-9)
    np.testing.assert_allclose(fit.cate_interval(new)[limits], expected["cate"], atol=1e-5)


def test_a_fit_of_format_1_is_saved_again_in_the_newest_with_nothing_lost():
    fit = opened("default")
    again = pickle.loads(pickle.dumps(fit))
    assert again.ate().equals(fit.ate())
    assert again.augment().equals(fit.augment())
