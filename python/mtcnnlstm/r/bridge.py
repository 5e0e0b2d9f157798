"""The one function that R calls."""

import re
import traceback
import warnings
from collections.abc import Callable
from threading import RLock
from typing import Any

from tqdm import tqdm

from ..api.predictor import Predictor
from ..api.rule import Rule
from ..core.errors import FitError, InputError, MtcnnlstmWarning
from .calls import CALLS
from .convert import from_r, to_r

# tqdm's own lock spans processes. R never shuts Python down, so it would be reported as leaked.
tqdm.set_lock(RLock())


def call(owner: object, name: str, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Call a method of `owner`, or without one a function of the table `CALLS`.

    Errors and warnings are returned beside the value, for R to raise as its own conditions.
    """
    result: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MtcnnlstmWarning)
        try:
            function = CALLS[name] if owner is None else _method(owner, name)
            value = function(*from_r(args, CALLS), **from_r(dict(kwargs), CALLS))
            result["value"] = to_r(value)
        except (InputError, FitError) as error:
            result["error"] = _condition(error)
        except Exception as error:
            result["error"] = {
                "classes": ["mtcnnlstm_python_error"],
                "message": f"{type(error).__name__}: {error}",
                "traceback": traceback.format_exc(),
            }
    distinct = {str(item.message): item.message for item in caught}
    result["warnings"] = [_condition(item) for item in distinct.values()]
    return result


def _method(owner: object, name: str) -> Callable[..., Any]:
    if isinstance(owner, Predictor | Rule) and not hasattr(owner, name):
        raise InputError(f"A {owner.kind} has no {name}(), since it holds no rows. Ask the fit.")
    return getattr(owner, name)


def _condition(cause: Warning | Exception | str) -> dict[str, Any]:
    """Name R's classes after ours: OverlapWarning becomes mtcnnlstm_overlap_warning."""
    ours = [kind for kind in type(cause).__mro__ if kind.__module__.startswith("mtcnnlstm")]
    words = [re.findall("[A-Z][a-z]*", kind.__name__.removeprefix("Mtcnnlstm")) for kind in ours]
    classes = ["_".join(["mtcnnlstm", *name]).lower() for name in words]
    return {"classes": classes or ["mtcnnlstm_python_warning"], "message": str(cause)}
