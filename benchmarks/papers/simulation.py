"""On the copula paper's simulation: do its intervals cover, and does the copula transform help?"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measures import root_pehe
from benchmarks.ours import our_store
from benchmarks.papers.page import publish
from benchmarks.report.tables import markdown
from benchmarks.runner import option_parser, run_cells
from benchmarks.store import Cell, Row

DRAWS, ROWS, LOG_HAZARD_RATIO = 100, 1000, 0.5
INTERVALS = {
    "single copula": "The paper's, copula network",
    "single plain": "The paper's, plain network",
    "crossfit copula": '`ate()`, `model="copula"`',
    "crossfit plain": '`ate()`, `model="plain"`',
    "crossfit default": "`ate()`, default model",
    "exact regression": "Least squares on the true model",
}
OUTCOMES = {"y1": "continuous", "y2": "count", "y3": "RMST", "y3 link": "log hazard"}


def least_squares(data: pd.DataFrame) -> pd.DataFrame:
    """Give an interval whose coverage is exactly 95%, to show the luck of these draws."""
    from statsmodels.regression.linear_model import OLS

    fit = OLS(data["y1"], data[["z", "x1", "x2", "x3"]].assign(intercept=1)).fit()
    low, high = fit.conf_int().loc["z"]
    return pd.DataFrame([{"outcome": "y1", "estimate": fit.params["z"], "low": low, "high": high}])


def measure(cell: Cell) -> list[Row]:
    """Fit one method to one draw. The two single networks get the same split."""
    import mtcnnlstm

    study = mtcnnlstm.simulate_copula_paper(cell.n, seed=cell.draw)
    kind, model = cell.method.split()
    data = study.data
    if cell.design == "skewed":
        skewed = np.exp(2 * data[list(study.covariates)])
        data = data.assign(**skewed)
    outcomes = [study.outcomes[0], mtcnnlstm.Count("y2", "poisson"), study.outcomes[2]]
    given: Any = (data, outcomes, study.treatment, study.covariates)
    options: dict[str, Any] = {"model": model, "seed": cell.draw, "progress": False}
    options["control"] = mtcnnlstm.Control(threads=1)
    truth = study.ate | {"y3 link": LOG_HAZARD_RATIO}
    errors = {}
    if kind == "exact":
        table = least_squares(data)
    elif kind == "crossfit":
        effects = mtcnnlstm.fit_mtcnnlstm(*given, **options).ate()
        table = effects.rename(columns={"conf_low": "low", "conf_high": "high"})
    else:
        fit = mtcnnlstm.fit_published(*given, **options)
        link = fit.cate_summary(method="normal", scale="link").tail(1).assign(outcome="y3 link")
        table = pd.concat([fit.cate_summary(method="normal"), link])
        table = table.rename(columns={"mean": "estimate"})
        assert study.cate is not None
        predicted, true = fit.cate()[~fit.training], study.cate[~fit.training]
        errors = {name: root_pehe(predicted[name], true[name]) for name in true}
    return [
        row | {"truth": truth[row["outcome"]], "root_pehe": errors.get(row["outcome"], np.nan)}
        for row in table[["outcome", "estimate", "low", "high"]].to_dict("records")
    ]


def coverage_table(results: pd.DataFrame) -> str:
    """Show each interval's coverage and width, beside the error of its estimate."""
    normal, rows = results[results["design"] == "normal"], []
    for outcome, name in OUTCOMES.items():
        for method, label in INTERVALS.items():
            part = normal[(normal["method"] == method) & (normal["outcome"] == outcome)]
            if len(part):
                error = part["estimate"] - part["truth"]
                rows.append(
                    {
                        "outcome": name,
                        "interval": label,
                        "draws": len(part),
                        "coverage": 100 * part["truth"].between(part["low"], part["high"]).mean(),
                        "width": (part["high"] - part["low"]).mean(),
                        "bias": error.mean(),
                        "rmse": np.sqrt((error**2).mean()),
                    }
                )
    columns = {
        "outcome": ("Effect", ""),
        "interval": ("95% interval", ""),
        "draws": ("Draws", "d"),
        "coverage": ("Coverage, %", ".0f"),
        "width": ("Width", ".3f"),
        "bias": ("Bias", "+.3f"),
        "rmse": ("RMSE", ".3f"),
    }
    return markdown(pd.DataFrame(rows, columns=list(columns)), columns)


def copula_table(results: pd.DataFrame) -> str:
    """Compare root PEHE draw by draw. Ranks ignore the skew, so one copula fit serves both."""
    errors = results.dropna(subset="root_pehe").set_index(["outcome", "draw"])
    copula = errors.query("method == 'single copula'")["root_pehe"]
    rows = []
    for design, label in {"normal": "normal, as published", "skewed": "skewed, exp(2x)"}.items():
        plain = errors[errors["design"] == design].query("method == 'single plain'")["root_pehe"]
        pairs = pd.concat({"copula": copula, "plain": plain}, axis=1).dropna()
        for outcome, pair in pairs.groupby("outcome"):
            gain = pair["plain"] - pair["copula"]
            rows.append(
                {
                    "design": label,
                    "outcome": OUTCOMES[outcome],
                    "draws": len(pair),
                    **pair.mean(),
                    "gain": gain.mean(),
                    "error": gain.sem(),
                }
            )
    columns = {
        "design": ("Covariates", ""),
        "outcome": ("Effect", ""),
        "draws": ("Draws", "d"),
        "copula": ("Copula", ".3f"),
        "plain": ("Plain", ".3f"),
        "gain": ("Gain from the copula", "+.3f"),
        "error": ("Its standard error", ".3f"),
    }
    return markdown(pd.DataFrame(rows, columns=list(columns)), columns)


def main() -> int:
    """Run the fits that are not stored yet. Only a full run changes the page."""
    parser = option_parser(__doc__)
    parser.add_argument("--no-default", action="store_true", help="leave out the default model")
    parser.set_defaults(draws=DRAWS)
    options = parser.parse_args()
    methods = [("normal", method) for method in INTERVALS] + [("skewed", "single plain")]
    cells = [
        Cell(design, ROWS, draw, method)
        for draw in range(options.draws)
        for design, method in methods
        if not (options.no_default and method == "crossfit default")
    ]
    store = our_store("papers_simulation")
    status = run_cells(measure, cells, store, options)
    if len(results := store.select(cells)):
        tables = {"coverage": coverage_table(results), "copula": copula_table(results)}
        publish(tables, write=status == 0 and options.draws >= DRAWS)
    return status


if __name__ == "__main__":
    sys.exit(main())
