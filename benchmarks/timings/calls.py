"""The calls that are timed in Python. calls.R makes the same ones, under the same names."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mtcnnlstm as m
from benchmarks.paths import data_folder

PLAIN = (
    *("ate", "arm_means", "survival_curves", "vcov", "joint_test", "summary", "glance", "metrics"),
    *("augment", "cate_summary", "shap_values", "best_linear_projection", "calibration_test"),
    *("rate", "toc", "checks", "balance", "overlap", "propensities", "censoring_support"),
    *("compare_fit", "rootogram", "confounding_sensitivity", "misclassification_sensitivity"),
    *("covariate_support", "cate_groups", "cate_groups_profile", "row_scores"),
    *("cate_groups_test", "table_one", "effect_table", "numbers_at_risk", "e_values"),
)
BASELINES = ["ipw", "regression"]


def calls(rows: int, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield each call by name. Every model has been fitted once, so none is timed compiling."""
    study = m.simulate_copula_paper(rows, seed=7)
    data = study.data.assign(high=study.data.x2 > 0, id=range(rows))
    design = data, study.outcomes, "z", study.covariates
    fitting = partial(m.fit_mtcnnlstm, *design, seed=1, progress=False)
    single = partial(m.fit_published, *design, model="copula", seed=1, progress=False)
    fit, path = fitting(), folder / "fit.mtcnnlstm"
    single(control=m.Control(epochs=1))
    yield "fit_mtcnnlstm", fitting
    yield "fit_published", single
    for name in ("cate", "predict", "cate_interval"):
        yield name, partial(getattr(fit, name), data)
    for name in PLAIN:
        yield name, getattr(fit, name)
    for name in ("group_test", "group_differences", "subgroup_effects"):
        yield name, partial(getattr(fit, name), "high")
    for name in ("learn_policy", "policy_budget", "policy_tradeoff"):
        yield name, partial(getattr(fit, name), {"y2": 1, "y3": 1})
    yield "policy_value", partial(fit.policy_value, 1 * data.high, utility={"y2": 1})
    yield "plot", lambda: fit.plot().savefig(os.devnull, format="png")
    yield "write_report", partial(fit.write_report, folder / "report.html")
    yield "save", partial(fit.save, path)
    yield "load", lambda: m.load(path).ate()
    yield "shap_importance", partial(m.shap_importance, fit.shap_values(rows=10))
    yield "summarize_effects", partial(m.summarize_effects, study.cate)
    yield "simulate_copula_paper", partial(m.simulate_copula_paper, rows)
    yield "compare_estimators", partial(m.compare_estimators, *design, methods=BASELINES)
    yield "perturbation_analysis", partial(m.perturbation_analysis, study, methods=BASELINES)
    running = partial(m.run_study, n=rows, draws=3, methods=BASELINES, summarize=False)
    yield "run_study", running
    yield "summarize_study", partial(m.summarize_study, running())
    values = data[list(study.covariates)]
    yield "spline_smoother", lambda: m.SplineSmoother().fit(values).transform(values)
    yield "empirical_copula", lambda: m.EmpiricalCopula().fit(values).transform(values)
    records = pd.DataFrame({"id": np.repeat(range(rows), 8), "time": np.tile(range(8), rows)})
    records["value"] = np.random.default_rng(1).normal(size=len(records))
    widening = partial(m.add_history, data, records, "id", "time", "value")
    yield "add_history", widening
    wide, history = widening()
    brief = m.Control(steps=50)
    fit = m.fit_mtcnnlstm(wide, m.Continuous("y1"), "z", ["x1", history], control=brief)
    yield from {
        name: getattr(fit, name) for name in ("history_curves", "history_importance")
    }.items()
    if (public := data_folder()) is not None:
        yield "load_compas", partial(m.datasets.load_compas, public / "compas-scores.csv")
