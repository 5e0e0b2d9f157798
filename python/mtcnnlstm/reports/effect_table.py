"""The table of effects, beside each arm's rows, events and adjusted mean."""

from typing import Any

import numpy as np
import pandas as pd

from ..crossfit.state import CrossFit
from ..effects.average import effects_table
from ..effects.comparison import Comparison, compare
from ..effects.options import Horizons, Names
from ..plots.words import quantity, worded
from .description import arm_headings
from .numbers import p_value_text, rounded, with_interval
from .results import finished


def effect_table(
    fit: CrossFit,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: Horizons = None,
    outcomes: Names = None,
    pairs: str = "reference",
    simultaneous: bool = False,
    level: float = 0.95,
    formatted: bool = True,
) -> pd.DataFrame:
    """Set each average effect beside the arms' adjusted means, their rows and their events.

    The rows are those with a known outcome, and events count up to the horizon. A dose has no arms
    and compliers cannot be counted, so their tables count the whole study.

    Parameters
    ----------
    target, contrast, estimand, horizon, outcomes, pairs, simultaneous, level
        As in `ate`, with a difference or a ratio.
    formatted
        Whether the cells are text, laid out as in a paper. If not, it is the table of `ate` with
        `rows_`, `events_` and `mean_` for the `control` and `treated`, or `reference` and `arm`.

    Examples
    --------
    >>> fit.effect_table()["Measure"].tolist()
    ['Mean', 'Mean', 'RMST up to 1.5']
    """
    comparison = compare(
        fit, target, contrast, estimand, horizon, outcomes, None, None, False, pairs
    )
    table = effects_table(comparison, level, simultaneous)
    sides = ("reference", "arm") if "arm" in table else ("control", "treated")
    table = finished(table.assign(**_by_arm(fit, comparison, sides)), fit)
    if not formatted:
        return table
    arms = arm_headings(fit, fit.treatment.compared)
    titles = dict(zip(sides, ("Reference", "Arm") if "arm" in table else arms, strict=False))
    kinds = table["contrast"].unique()
    effect = f"{kinds[0].capitalize() if len(kinds) == 1 else 'Effect'} ({100 * level:g}% CI)"
    return pd.DataFrame(
        [_cells(row, titles, effect, len(kinds) > 1) for _, row in table.iterrows()]
    )


def _by_arm(fit: CrossFit, comparison: Comparison, sides: tuple[str, str]) -> dict[str, Any]:
    answer, cells, columns = comparison.answer, comparison.kept, {}
    counts, dose = {"rows": answer.rows, "events": answer.events}, fit.sample.coding.ordered
    if dose or fit.complier_effects:
        columns, counts = {name: comparison.counts(each) for name, each in counts.items()}, {}
    low, high = np.transpose([[each.low, each.high] for each in answer.supports])[..., None]
    means = np.clip(answer.estimates.value.reshape(answer.rows.shape), low, high)
    arms = comparison.weights.argmin(axis=1), comparison.weights.argmax(axis=1)
    for side, arm in () if dose else zip(sides, arms, strict=True):
        columns |= {
            f"{name}_{side}": each[cells, arm] for name, each in (counts | {"mean": means}).items()
        }
    return columns


def _cells(row: pd.Series, titles: dict[str, str], effect: str, mixed: bool) -> dict[str, str]:
    of_hazards = row["estimand"] == "hazard_ratio"
    measured = row.copy()
    measured["contrast"], measured["estimand"] = (
        "none",
        "survival" if of_hazards else row["estimand"],
    )
    measure = quantity(measured)
    measure += "; ratio of cumulative hazards" if of_hazards else f"; {row['contrast']}" * mixed
    cells = {
        "Outcome": worded(row["outcome"], row.attrs),
        "Measure": measure[0].upper() + measure[1:],
    }
    cells |= {titles[side]: str(row[side]) for side in titles if side in row}
    cells |= {"n (events)": _count(row["rows"], row["events"])} if "rows" in row else {}
    # A ratio's error is relative, and the means are rounded on their own scale.
    error = row["std_error"]
    if row["contrast"] == "ratio":
        error *= min(abs(row[f"mean_{side}"]) for side in titles) / row["estimate"]
    for side, name in titles.items():
        if f"rows_{side}" in row:
            cells[f"{name}, n (events)"] = _count(row[f"rows_{side}"], row[f"events_{side}"])
        if f"mean_{side}" in row:
            cells[f"{name}, adjusted"] = rounded(error, row[f"mean_{side}"])[0]
    return cells | {effect: with_interval(row), "p": p_value_text(row["p_value"])}


def _count(rows: float, events: float) -> str:
    return f"{rows:,.0f}" + ("" if np.isnan(events) else f" ({events:,.0f})")
