"""The migration from format 2 to format 3, as a map between descriptions. It is frozen.

Format 2 had two arms, and one number wherever format 3 has one for each arm or code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Record = dict[str, Any]
_CODING = {
    "record": "coding",
    "values": np.array([[0.0], [1]]),
    "modified": 1,
    "smoothing": np.empty(0),
    "modelled": None,
}


def upgraded(value: Any) -> Any:
    """Return the description of format 3 for any part of one of format 2."""
    if not isinstance(value, dict):
        return [upgraded(item) for item in value] if isinstance(value, list) else value
    if "mapping" in value:
        return {"mapping": {key: upgraded(item) for key, item in value["mapping"].items()}}
    parts = {key: upgraded(item) for key, item in value.items()}
    changes = _CHANGES[parts["record"]](parts) if parts["record"] in _CHANGES else {}
    return parts | changes


def _with_codes(*names: str) -> Callable[[Record], Record]:
    return lambda old: {name: old[name][..., None] for name in names}


def _both(chance: Any) -> Any:
    return None if chance is None else np.column_stack([1 - chance, chance])


def _replicate(old: Record) -> Record:
    tasks = old["candidates"]["mapping"].items()
    renamed = {"assignment:0" if key == "propensity" else key: each for key, each in tasks}
    return {
        "propensity": _both(old["propensity"]),
        "candidates": {"mapping": renamed},
        "complier_scores": [],
    }


def _anchor(old: Record) -> Record:
    second, step, spread = np.diag([0.0, 1]), old["step"], old["spread"]
    return {
        "means": np.array([0, old.pop("average")]),
        "covariance": old.pop("average_variance") * second,
        "step": float(np.ptp(step)),
        "shared": old.pop("variance") * np.outer(step, step),
        "spread": None if spread is None else spread * second,
    }


def _common_support(old: Record) -> Record:
    if (treated := old.pop("preference")) is None:
        return {"preferences": []}
    limits, trees = -treated.pop("limits"), treated["trees"]
    mirrored = {
        "coefficients": -treated["coefficients"],
        "trees": trees | {"values": -trees["values"]},
    }
    return {
        "preferences": [treated | mirrored | {"limit": limits[0]}, treated | {"limit": limits[1]}]
    }


_CHANGES: dict[str, Callable[[Record], Record]] = {
    **dict.fromkeys(("fit", "predictor", "published fit"), lambda old: {"complier_effects": []}),
    "rows": lambda old: {"propensity": _both(old["propensity"]), "uptake": None},
    "replicate": _replicate,
    "networks": lambda old: {"arm_codes": old["arm_codes"][:, None]},
    "blend": _with_codes("arm_codes"),
    "trees": lambda old: {name: [old[name]] for name in ("effect", "whole_effect")},
    "glm": _with_codes("arm_codes", "interactions"),
    "effects": lambda old: _with_codes("propensity")(old) | {"coding": _CODING},
    "effect model": _with_codes("averages", "coefficients", "centres"),
    "anchor": _anchor,
    "common support": _common_support,
    "utility": lambda old: {"costs": [0.0, old.pop("cost")]},
}
