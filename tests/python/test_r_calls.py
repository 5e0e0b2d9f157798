"""The R package calls only what the core offers it."""

import re
from pathlib import Path

from mtcnnlstm import Fit, Rule
from mtcnnlstm.r.calls import CALLS

SOURCE = "\n".join(
    re.sub(r"^\s*#.*", "", path.read_text(), flags=re.MULTILINE)
    for path in (Path(__file__).parents[2] / "R").glob("*.R")
)


def test_the_table_has_every_function_that_r_names_and_no_other():
    named = set(re.findall(r'(?:call_core|call_model|core_object)\(\s*"([^"]+)"', SOURCE))
    assert named == set(CALLS)


def test_a_fit_has_every_method_that_r_names():
    named = set(re.findall(r'(?:call_fit|call_comparison)\(\s*\w+,\s*"([^"]+)"', SOURCE))
    assert len(named) > 20
    assert named <= {*dir(Fit), *dir(Rule)}
