"""The migration from format 1 to format 2, as a map between descriptions. It is frozen.

Format 1 described the classes of version 0.1.0 by their own names. Its replicates come out with no
candidates and no scores, which the reader then estimates.
"""

from typing import Any

import numpy as np

from ..learners.trees import Leaves

_FAMILIES = ("poisson", "nb", "zip", "zinb")
_SCALES = {"centre": "means", "spread": "sds"}
# For each class: its record, the fields that were renamed, and those that were added.
_RECORDS: dict[str, tuple[str, dict[str, str], dict[str, Any]]] = {
    "Treatment": ("treatment", {"name": "column"}, {"value_labels": None}),
    "Covariates": ("covariates", {"columns": "definitions"}, {}),
    "Covariate": ("covariate", {"trajectory": "history"}, {"level_order": []}),
    "Trajectory": ("history", {}, {}),
    "Control": ("settings", {}, {}),
    "Columns": ("columns", {"fill": "median"}, {}),
    "DefaultFeatures": (
        "default features",
        {**_SCALES, "knots": "quantiles", "ramps": "splines"},
        {},
    ),
    "PublishedFeatures": ("published features", {}, {}),
    "SplineSmoother": ("spline smoother", _SCALES, {}),
    "EmpiricalCopula": ("empirical copula", {"below": "rows_below"}, {}),
    "HistoryFeatures": ("history features", {}, {}),
    "HistorySmoother": (
        "history smoother",
        {"centre": "mean", "spread": "sd", "population": "mean_curve", "noise": "residual_sd"},
        {},
    ),
    "Ensemble": ("ensemble", {"stack": "networks"}, {"effects": None}),
    "Stack": ("networks", {"arms": "arm_codes", "levels": "runs", "losses": "heads"}, {}),
    "Blend": (
        "blend",
        {"levels": "network_weights", "arms": "arm_codes", "terms": "tree_weights"},
        {"glm": None, "network_shares": None},
    ),
    "Trees": ("trees", {}, {}),
    "Sample": ("rows", {"treated": "arm", "observed": "outcomes"}, {}),
    "Prediction": ("prediction", {"zero": "extra_zero"}, {}),
}


def upgraded(value: Any) -> Any:
    """Return the description of format 2 for any part of one of format 1."""
    if not isinstance(value, dict):
        return [upgraded(item) for item in value] if isinstance(value, list) else value
    if "tuple" in value:
        return upgraded(value["tuple"])
    if "index" in value:
        return {"record": "row labels", "levels": upgraded(value["index"])}
    parts = {
        key: upgraded(item)
        for key, item in value["fields" if "class" in value else "mapping"].items()
    }
    name = value.get("class")
    if name is None:
        return {"mapping": parts}
    if name in ("Fit", "PublishedFit"):
        return _fit(parts)
    if name not in _RECORDS:  # The fit rearranges these.
        return {"class": name, **parts}
    if name == "Stack":
        parts["losses"] = [
            {"record": "head", "is_count": loss in _FAMILIES, "extra_zero": loss in _FAMILIES[2:]}
            for loss in parts["losses"]
        ]
    if name == "Trees":
        for key in ("base", "effect", "whole_effect"):
            leaves = Leaves.parse(parts[key])
            arrays = {
                each: getattr(leaves, each) for each in ("columns", "lower", "upper", "values")
            }
            parts[key] = {"record": "leaves", **arrays}
    record, renamed, added = _RECORDS[name]
    return {"record": record, **added, **{renamed.get(key, key): parts[key] for key in parts}}


def _fit(old: dict[str, Any]) -> dict[str, Any]:
    rows, outcomes = old["sample"], old["outcomes"]
    rows["outcomes"] = list(map(_observed, outcomes, rows["outcomes"], strict=True))
    common = {
        "network": old["model"],
        "outcomes": [_outcome(each) for each in outcomes],
        "calibrations": [
            {"mapping": _calibration(each["learned"]["mapping"])} for each in outcomes
        ],
        "treatment": rows["treatment"],
        "covariates": rows["covariates"] | {"values": rows["covariates"]["values"][:0]},
        "anchors": [],
        "common_support": None,
        "rows": rows,
        "row_labels": old["index"],
        "settings": old["control"],
        **{key: old[key] for key in ("features", "metadata", "seed")},
    }
    if "splits" in old:
        return common | {
            "record": "fit",
            "ensembles": [split["ensemble"] for split in old["splits"]],
            "replicates": [_replicate(split) for split in old["splits"]],
            "monte_carlo_error": np.nan,
        }
    blends = [_alone(offset) for offset in old["offsets"]]
    ensemble = {"networks": old["stack"], "blends": blends, "effects": None}
    return common | {
        "record": "published fit",
        "ensembles": [{"record": "ensemble", **ensemble}],
        "training_rows": old["training"],
        "circular_design": old["circular"],
    }


def _outcome(old: dict[str, Any]) -> dict[str, Any]:
    given = {key: item for key, item in old.items() if key not in ("class", "learned")}
    if old["class"] == "Survival":  # Version 0.1.0 read the event whatever its column's name.
        given["event_value"] = 1
    return {"record": "outcome", "type": old["class"], "given": {"mapping": given}}


def _observed(outcome: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    if outcome["class"] == "Survival":
        return {"record": "events", "time": old["value"], "event": old["extra"]}
    if outcome["class"] == "Count":
        return {"record": "counts", "count": old["value"], "exposure": old["extra"]}
    return {"record": "values", "value": old["value"]}


def _calibration(learned: dict[str, Any]) -> dict[str, Any]:
    if "family" not in learned:
        return learned
    names = ("log_dispersion", "zero_shift", "zero_slope")
    parameters = dict(zip(names, learned["parameters"], strict=True))
    return {"family": _FAMILIES[int(learned["family"])], **parameters}


def _replicate(old: dict[str, Any]) -> dict[str, Any]:
    chances = {key: old["design"][key] for key in ("propensity", "response")}
    kept = {key: old[key] for key in ("folds", "held_out")}
    absent = {"candidates": {"mapping": {}}, "own_links": [], "scores": []}
    return {"record": "replicate", **kept, **chances, **absent}


def _alone(offset: float) -> dict[str, Any]:
    """Return the blend of a single network."""
    absent = dict.fromkeys(("tree_weights", "glm", "network_shares"))
    arrays = {"offsets": np.array([[offset]]), "network_weights": np.ones((1, 1))}
    return {"record": "blend", **arrays, "arm_codes": np.array([0.0, 1]), "trees": [], **absent}
