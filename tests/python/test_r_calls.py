"""The R package calls only what the core offers it."""

import importlib
import re
import threading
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


def test_progress_bars_hold_no_lock_between_processes_for_r_to_leak():
    from tqdm.auto import tqdm

    importlib.import_module("mtcnnlstm.r.bridge")
    assert isinstance(tqdm.get_lock(), type(threading.RLock()))
