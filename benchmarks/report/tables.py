"""Lay the summaries out in Markdown."""

from collections.abc import Mapping

import pandas as pd

from benchmarks.designs import DESIGNS
from benchmarks.speed.scenarios import SCENARIOS

NOT_MEASURED = "Not measured for this version of the code."


def markdown(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> str:
    """Format `columns`, each given with its heading and format, leaving out the empty ones."""
    shown = {name: style for name, style in columns.items() if table[name].notna().any()}
    if not shown:
        return NOT_MEASURED
    lines = [
        [heading for heading, _ in shown.values()],
        ["---:" if spec else "---" for _, spec in shown.values()],
    ]
    lines += [
        ["" if pd.isna(row[name]) else format(row[name], spec) for name, (_, spec) in shown.items()]
        for row in table.to_dict("records")
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


CELL = {"design": ("Design", ""), "n": ("Rows", ","), "outcome": ("Outcome", "")}


def marking_held_back(summary: pd.DataFrame) -> pd.DataFrame:
    """Say, beside their names, which designs were kept out of tuning."""
    names = {name: f"{name} (not tuned on)" for name, d in DESIGNS.items() if d.held_back}
    return summary.replace({"design": names})


def accuracy_table(summary: pd.DataFrame) -> str:
    """Show mean root PEHE. A ratio below one favours us."""
    figures = {
        "draws": ("Draws", "d"),
        "ours": ("mtcnnlstm", ".3f"),
        "grf": ("grf", ".3f"),
        "bart": ("BART", ".3f"),
        "grf_fpca": ("grf on FPCs", ".3f"),
        "bcf": ("BCF", ".3f"),
        "over_grf": ("Over grf", ".2f"),
        "over_bcf": ("Over BCF", ".2f"),
        "over_bart": ("Over BART", ".2f"),
        "over_grf_fpca": ("Over grf on FPCs", ".2f"),
        "cate_coverage": ("Coverage, %", ".0f"),
        "grf_cate_coverage": ("grf's", ".0f"),
        "bcf_cate_coverage": ("BCF's", ".0f"),
    }
    if summary["bcf"].notna().any():
        scores = {
            "cate_score": "Interval score",
            "grf_cate_score": "grf's",
            "bcf_cate_score": "BCF's",
        }
        figures |= {name: (heading, ".2f") for name, heading in scores.items()}
    return markdown(marking_held_back(summary), CELL | figures)


def coverage_table(summary: pd.DataFrame) -> str:
    """Show how the 95% intervals for average effects behave."""
    figures = {
        "draws": ("Draws", "d"),
        "truth": ("True effect", ".3f"),
        "bias": ("Bias / SE", "+.2f"),
        "spread": ("SD / SE", ".2f"),
        "coverage": ("Coverage, %", ".1f"),
        "over_grf": ("Width over grf's", ".2f"),
    }
    return markdown(marking_held_back(summary), CELL | figures)


def speed_table(summary: pd.DataFrame) -> str:
    """Show seconds, and the machine that they were measured on."""
    timed = summary.dropna(subset="first")
    if timed.empty:
        return NOT_MEASURED
    columns = {
        "label": ("Three outcomes, seconds", ""),
        "empty": ("First fit ever", ".1f"),
        "first": ("First in a process", ".1f"),
        "later": ("Later fit", ".2f"),
        "later_r": ("Later fit from R", ".2f"),
        "grf": ("grf", ".1f"),
        "later_two": ("Later fit (two outcomes)", ".2f"),
        "bart": ("BART (two outcomes)", ".1f"),
        "doubleml": ("DoubleML (two outcomes)", ".1f"),
    }
    table = markdown(timed.assign(label=[SCENARIOS[name].label for name in timed.index]), columns)
    return (
        f"{table}\n\nMeasured on {'; '.join(timed['machine'].unique())}. The peers' times leave "
        "out their imports. BART and DoubleML have no model for the censored outcome."
    )
