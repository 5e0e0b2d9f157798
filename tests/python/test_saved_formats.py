"""Files from released formats open, and give the results that they gave when they were saved.

Never write these files again: a later format must migrate them.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import load

SAVED = Path(__file__).with_name("saved")
EXPECTED = json.loads((SAVED / "format1.json").read_text())


@pytest.mark.parametrize("model", EXPECTED)
@pytest.mark.parametrize("result", ["cate", "predict"])
def test_format_1_predicts_as_it_did(model, result):
    fit, new = load(SAVED / f"format1-{model}.mtcnnlstm"), pd.read_csv(SAVED / "new.csv")
    np.testing.assert_allclose(getattr(fit, result)(new), EXPECTED[model][result], atol=1e-4)


def test_format_1_keeps_its_average_effects():
    table = load(SAVED / "format1-default.mtcnnlstm").ate()[["estimate", "std_error"]]
    np.testing.assert_allclose(table, EXPECTED["default"]["ate"], atol=1e-5)
