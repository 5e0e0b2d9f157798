"""The calls that are timed in Python. calls.R makes the same ones, under the same names."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mtcnnlstm as m
from benchmarks.paths import data_folder
from benchmarks.timings.registry import COVARIATES, IMPUTED, OUTCOMES, READINGS

Calls = Iterator[tuple[str, Callable[[], object]]]
PLAIN = (
    *("ate", "arm_means", "survival_curves", "vcov", "joint_test", "summary", "glance", "metrics"),
    *("augment", "cate_summary", "shap_values", "best_linear_projection", "calibration_test"),
    *("rate", "toc", "checks", "balance", "overlap", "propensities", "censoring_support"),
    *("compare_fit", "rootogram", "confounding_sensitivity", "misclassification_sensitivity"),
    *("covariate_support", "cate_groups", "cate_groups_profile", "row_scores"),
    *("cate_groups_test", "table_one", "effect_table", "numbers_at_risk", "e_values"),
    *("dose_response", "compliers", "complier_profile", "intention_to_treat"),
    *("history_curves", "history_importance", "predictor"),
)
MOST_STUDY_ROWS = 20_000


def fitting(data: pd.DataFrame, design: str) -> Callable[..., m.Fit]:
    """Return the call that fits a design."""
    changes: dict[str, dict[str, Any]] = {
        "two arms": {},
        "three arms": {"treatment": m.Arms("arm", reference="none")},
        "dose": {"treatment": m.Dose("dose")},
        "instrument": {"instrument": "offer"},
        "history": {"covariates": [*COVARIATES, m.Trajectory("pressure", READINGS)]},
        "imputations": {"data": [data.assign(bmi=data[name]) for name in IMPUTED]},
    }
    usual = {"data": data, "outcomes": OUTCOMES, "treatment": "z", "covariates": COVARIATES}
    options = usual | changes[design]
    return partial(m.fit_mtcnnlstm, cluster="clinic", seed=1, progress=False, **options)


def results(fit: m.Fit, data: pd.DataFrame, folder: Path) -> Calls:
    """Yield every result of a fit. Its design may refuse some."""
    for name in ("cate", "predict", "cate_interval"):
        yield name, partial(getattr(fit, name), data)
    for name in PLAIN:
        yield name, getattr(fit, name)
    for name in ("group_test", "group_differences", "subgroup_effects"):
        yield name, partial(getattr(fit, name), "smoking")
    for name in ("learn_policy", "policy_budget", "policy_tradeoff"):
        yield name, partial(getattr(fit, name), {"visits": -1, "time": 1})
    yield "policy_value", partial(fit.policy_value, 1 * (data.age > 60), utility={"time": 1})
    yield "plot", lambda: fit.plot().savefig(os.devnull, format="png")
    yield "write_report", partial(fit.write_report, folder / "report.html")
    yield "save", partial(fit.save, path := folder / "fit.mtcnnlstm")
    yield "load", lambda: m.load(path).ate()


def others(fit: m.Fit, rows: int) -> Calls:
    """Yield the calls that are no result of a fit, on the copula paper's simulation."""
    study = m.simulate_copula_paper(rows, seed=7)
    design = study.data, study.outcomes, "z", study.covariates
    single = partial(m.fit_published, *design, model="copula", seed=1, progress=False)
    single(control=m.Control(epochs=1))
    yield "fit_published", single
    yield "shap_importance", partial(m.shap_importance, fit.shap_values(rows=10))
    yield "summarize_effects", partial(m.summarize_effects, study.cate)
    yield "simulate_copula_paper", partial(m.simulate_copula_paper, rows)
    values = study.data[list(study.covariates)]
    yield "spline_smoother", lambda: m.SplineSmoother().fit(values).transform(values)
    yield "empirical_copula", lambda: m.EmpiricalCopula().fit(values).transform(values)
    records = pd.DataFrame({"id": np.repeat(range(rows), 8), "time": np.tile(range(8), rows)})
    records["value"] = np.random.default_rng(1).normal(size=len(records))
    people = study.data.assign(id=range(rows))
    yield "add_history", partial(m.add_history, people, records, "id", "time", "value")
    if (public := data_folder()) is not None:
        yield "load_compas", partial(m.datasets.load_compas, public / "compas-scores.csv")
    if rows <= MOST_STUDY_ROWS:
        yield "compare_estimators", partial(m.compare_estimators, *design, methods="ipw")
        yield "perturbation_analysis", partial(m.perturbation_analysis, study, methods="ipw")
        running = partial(m.run_study, draws=3, methods="ipw", summarize=False)
        yield "run_study", partial(running, n=rows)
        yield "summarize_study", partial(m.summarize_study, running(n=500))
