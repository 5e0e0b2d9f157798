"""A treatment rule in words, and laid out for drawing."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.columns import label
from ..policy.tree import Node
from ..policy.value import Utility, terms_of
from ..treatments.labelled import Labelled
from ..treatments.two_arms import TwoArms
from .numbers import rounded

_AGAINST = {
    "over_all": "treating everybody",
    "over_none": "treating nobody",
    "over_observed": "the treatment that people had",
}


def rule_lines(
    tree: Node, treatment: Labelled, utility: Utility, budget: float | None, value: pd.DataFrame
) -> list[str]:
    """State the rule, a leaf to a line, and then its gains."""
    limit = "" if budget is None else f", treating at most {100 * budget:g}%"
    lines = [treatment.description, f"Rule for the utility {utility.text(treatment)}{limit}:"]
    for conditions, node in tree.paths():
        if node.condition is None:
            whom = f"if {', and '.join(conditions)}" if conditions else "for everybody"
            lines.append(f"  {_decision(node, treatment)} {whom} ({node.share:.0%} of the study)")
    gains = value.assign(rival=[_rival(*each, treatment) for each in terms_of(treatment)])[1:]
    lines.append("Gain in mean utility, on rows that did not choose the rule (95% interval):")
    for row in gains.query("std_error > 0").itertuples():
        gain, low, high = rounded(row.std_error, row.estimate, row.conf_low, row.conf_high)
        lines.append(f"  over {row.rival}: {gain} ({low} to {high})")
    # A budget may rule out treating everybody.
    rivals = ["over_none", *(["over_all"] if budget in (None, 1) else [])]
    unbeaten = gains[~(gains["conf_low"] > 0)]
    doubted = [each for term in rivals for each in unbeaten["rival"][unbeaten["term"] == term]]
    if tree.condition is None:
        within = " within this budget" if limit else ""
        lines.append(f"The data support no rule{within} that treats people differently.")
    elif doubted:
        lines.append(f"The data do not show that this rule is better than {' or '.join(doubted)}.")
    return lines


def _rival(term: str, arm: int | None, treatment: Labelled) -> str:
    if arm is None or isinstance(treatment, TwoArms):
        return _AGAINST.get(term, "")
    return f"giving everybody '{treatment.arm_names[arm]}'"


def _decision(node: Node, treatment: Labelled) -> str:
    return f"{treatment.name} = {treatment.arm_names[node.arm]}"


def rule_nodes(tree: Node, treatment: Labelled) -> pd.DataFrame:
    """Place the leaves one unit apart, and each other node between its branches."""
    records: list[dict[str, Any]] = []

    def place(node: Node, depth: int, branch: str) -> dict[str, Any]:
        record = {"x": sum(each["arm"] != "" for each in records), "y": -depth, "branch": branch}
        if node.condition is None:
            record |= {
                "label": _decision(node, treatment),
                "arm": label(treatment.stratum_names[node.arm]),
            }
        else:
            sides = zip(node.branches, (True, False), strict=True)
            below = [place(each, depth + 1, node.condition.predicate(met)) for each, met in sides]
            record |= {"x": np.mean([each["x"] for each in below]), "arm": ""}
            record["label"] = node.condition.covariate.name
            for each in below:
                each |= {"parent_x": record["x"], "parent_y": record["y"]}
        records.append(record := record | {"share": node.share})
        return record

    place(tree, 0, "")
    columns = ["label", "branch", "arm", "share", "x", "y", "parent_x", "parent_y"]
    return pd.DataFrame(records[::-1], columns=columns)
