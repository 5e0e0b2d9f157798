"""The times of the calls, as tables."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.report.tables import markdown

# A call that always takes fewer seconds than this is only named.
_BRIEF = 0.5
# These fit further models, or are SHAP values, or are no result of a fit.
_EXEMPT = (
    *("fit_mtcnnlstm", "fit_published", "compare_estimators", "perturbation_analysis"),
    *("run_study", "shap_values", "learn_policy", "policy_budget", "policy_tradeoff"),
)


def calls_table(times: pd.DataFrame) -> str:
    """Show one design's seconds for each call, size and language."""
    wide = times.pivot_table("seconds", "call", ["n", "method"], sort=False).sort_index(axis=1)
    wide.columns = pd.Index([f"{rows:,} rows, {language}" for rows, language in wide.columns])
    wide = wide.reindex(times["call"].unique()).rename("`{}`".format).rename_axis("call")
    brief = wide.max(axis=1) < _BRIEF
    columns = {"call": ("Seconds", "")} | {name: (name, ".2f") for name in wide}
    table = markdown(wide[~brief].reset_index(), columns)
    return f"{table}\n\nUnder {_BRIEF} s throughout: {', '.join(wide.index[brief])}."


def designs_table(times: pd.DataFrame, order: Sequence[str]) -> str:
    """Show each design's fit beside its slowest results, and R's time for the other calls."""
    records = []
    for (design, rows), group in times.groupby(["design", "n"]):
        both = group.pivot_table("seconds", "call", "method").reindex(columns=["Python", "R"])
        python, others = both["Python"], both.drop("fit_mtcnnlstm").dropna()
        results = python.drop([*_EXEMPT, "write_report"], errors="ignore")
        records.append(
            {
                "design": design.capitalize(),
                "position": order.index(design),
                "rows": rows,
                "fit": python["fit_mtcnnlstm"],
                "slowest": f"`{results.idxmax()}`",
                "seconds": results.max(),
                "report": python["write_report"],
                "r": others["R"].sum() / others["Python"].sum(),
            }
        )
    columns = {
        "design": ("Design", ""),
        "rows": ("Rows", ","),
        "fit": ("Fit, s", ".1f"),
        "report": ("`write_report`, s", ".1f"),
        "slowest": ("Slowest other result", ""),
        "seconds": ("Its seconds", ".1f"),
        "r": ("All but the fit, R over Python", ".2f"),
    }
    return markdown(pd.DataFrame(records).sort_values(["position", "rows"]), columns)
