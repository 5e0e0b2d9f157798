"""Fit one draw and put every question to it. A row says whether an interval or a test hit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.designs import COVERAGE_DRAWS, DESIGNS, Draw
from benchmarks.inference import populations
from benchmarks.inference.populations import CONSTANT, SURVEY, copula_means
from benchmarks.store import Cell, Row
from mtcnnlstm import Control, Fit, InputError, fit_mtcnnlstm, simulate_copula_paper

FLIPPED, _POPULATION = 0.15, 20_000


def measure(cell: Cell) -> list[Row]:
    """Return the rows of one cell."""
    special = {"copula": _copula, "flipped": _flipped, "constant": _constant, "survey": _survey}
    return list({**special, "copies": _copies}.get(cell.design, _targeting)(cell))


def _fit(study: Any, data: pd.DataFrame, seed: int, repeats: int = 1, **roles: Any) -> Fit:
    covariates = [name for name in study.covariates if name != "site"]
    control = Control(threads=1, repeats=repeats)
    return fit_mtcnnlstm(
        data, study.outcomes, "z", covariates, seed=seed, control=control, progress=False, **roles
    )


def _covered(question: str, table: pd.DataFrame, truth: Any, joint: bool = False) -> Iterator[Row]:
    truth = np.asarray(truth)
    hits = (table["conf_low"] <= truth) & (truth <= table["conf_high"])
    if joint:
        yield {
            "kind": "coverage",
            "question": question,
            "outcome": "jointly",
            "value": 1 * hits.all(),
        }
        return
    for outcome, share in hits.groupby(table["outcome"], sort=False).mean().items():
        yield {"kind": "coverage", "question": question, "outcome": outcome, "value": share}


def _rejected(question: str, table: pd.DataFrame) -> Iterator[Row]:
    for outcome, p_value in table.groupby("outcome", sort=False)["p_value"].min().items():
        yield {
            "kind": "size",
            "question": question,
            "outcome": outcome,
            "value": 1 * (p_value < 0.05),
        }


def _effects(**options: Any) -> pd.Series:
    return copula_means(**options).diff().iloc[1]


def _copula(cell: Cell) -> Iterator[Row]:
    study = simulate_copula_paper(cell.n, seed=cell.draw)
    fit = _fit(study, study.data.assign(high=study.data.x2 > 0), cell.draw)
    for target in ("all", "treated", "control", "overlap"):
        yield from _covered(f"Target: {target}", fit.ate(target=target), _effects(target=target))
    means = copula_means()
    yield from _covered("Arm means", fit.arm_means(), means.T.to_numpy().ravel())
    ratios = fit.ate(contrast="ratio", outcomes=["y2", "y3"])
    yield from _covered("Ratio", ratios, (means.iloc[1] / means.iloc[0])[["y2", "y3"]])
    table = fit.ate(estimand="any", outcomes="y2")
    yield from _covered("Any event", table, _effects(estimand="any")["y2"])
    for estimand, name in (("rmst", "RMST"), ("survival", "Survival")):
        table = fit.ate(estimand=estimand, horizon=0.75, outcomes="y3")
        truth = _effects(estimand=estimand, horizon=0.75)["y3"]
        yield from _covered(f"{name} at half the horizon", table, truth)
    hazards = np.log(copula_means(estimand="survival")["y3"])
    table = fit.ate(estimand="hazard_ratio", outcomes="y3")
    yield from _covered("Ratio of cumulative hazards", table, hazards[1] / hazards[0])
    groups = np.column_stack([_effects(high=False), _effects(high=True)])
    yield from _covered("Subgroups", fit.ate(by="high"), groups.ravel())
    yield from _covered("Group differences", fit.group_differences("high"), np.diff(groups)[:, 0])
    slopes = fit.best_linear_projection("x2").query("term == 'x2'")
    yield from _covered("Best linear projection", slopes, populations.copula_slopes())
    yield from _covered("Bootstrap of scores", fit.ate(bootstrap="scores", draws=500), _effects())
    yield from _covered("Simultaneous, 3 outcomes", fit.ate(simultaneous=True), _effects(), True)
    table = fit.ate(by="high", simultaneous=True)
    yield from _covered("Simultaneous, 3 outcomes in 2 groups", table, groups.ravel(), True)
    table = fit.survival_curves()
    truth = [
        copula_means(estimand="survival", horizon=time)["y3"][int(arm == "treated")]
        for arm, time in zip(table["arm"], table["time"], strict=True)
    ]
    yield from _covered("Band of both survival curves", table, truth, True)


def _flipped(cell: Cell) -> Iterator[Row]:
    study = simulate_copula_paper(cell.n, seed=cell.draw)
    wrong = np.random.default_rng([cell.draw, 1]).random(cell.n) < FLIPPED
    fit = _fit(study, study.data.assign(z=study.data.z ^ wrong), cell.draw)
    try:
        table = fit.misclassification_sensitivity(1 - FLIPPED, 1 - FLIPPED)
    except InputError:  # Refusing the true rates counts as a miss.
        table = fit.ate().assign(conf_low=np.nan)
    yield from _covered("15% flipped, corrected", table, _effects())
    for row in _covered("15% flipped, uncorrected", fit.ate(), _effects()):
        yield row | {"kind": "uncorrected"}


def _constant(cell: Cell) -> Iterator[Row]:
    """Two draws in five have a known propensity and two splits, and measure their coverage."""
    draw, trial = CONSTANT.draw(cell.n, cell.draw), cell.draw % 5 < 2
    data = draw.data.assign(band=pd.qcut(draw.data.x1, 3), known=populations.propensity(draw.data))
    fit = _fit(draw, data, cell.draw, 1 + trial, propensity="known" if trial else None)
    if trial:
        yield from _covered("Known propensity, 2 splits", fit.ate(), draw.cate.mean())
    yield from _rejected("Three groups", fit.group_test("band"))
    table = fit.best_linear_projection(simultaneous=True).query("term != '(Intercept)'")
    yield from _rejected("Any slope of the projection", table)
    yield from _rejected("Calibration", fit.calibration_test().query("term == 'differential'"))
    for term, table in fit.rate().groupby("term"):
        yield from _rejected(f"RATE ({term})", table)
    yield from _rejected("Top against bottom group", fit.cate_groups_test())
    if cell.draw < COVERAGE_DRAWS:
        yield from _sorted_and_ruled(fit, draw, CONSTANT.draw, "constant effects")
    table = fit.joint_test(outcomes=["relapse", "time"]).assign(outcome="jointly")
    yield from _rejected("No effect on two outcomes", table)


def _survey(cell: Cell) -> Iterator[Row]:
    draw = SURVEY.draw(2 * cell.n, cell.draw)
    data = populations.survey_sample(draw.data, cell.draw)
    fit = _fit(draw, data, cell.draw, weights="weight", cluster="site")
    yield from _covered("Weights, 40 clusters, missing outcomes", fit.ate(), draw.ate)


def _copies(cell: Cell) -> Iterator[Row]:
    study = simulate_copula_paper(cell.n, seed=cell.draw)
    once = _fit(study, study.data, cell.draw).ate()
    copied = pd.concat([study.data.reset_index()] * 4, ignore_index=True)
    ratios = _fit(study, copied, cell.draw, cluster="index").ate()["std_error"] / once["std_error"]
    for outcome, ratio in zip(once["outcome"], ratios, strict=True):
        yield {"kind": "copies", "question": "Four copies", "outcome": outcome, "value": ratio}


def _targeting(cell: Cell) -> Iterator[Row]:
    design = DESIGNS[cell.design]
    draw = design.draw(cell.n, cell.draw)
    yield from _sorted_and_ruled(_fit(draw, draw.data, cell.draw), draw, design.draw, cell.design)


def _sorted_and_ruled(fit: Fit, draw: Draw, source: Any, label: str) -> Iterator[Row]:
    """The cost is the true average effect, so that neither treating all nor none is better."""
    truths = []
    for split in range(len(fit.splits)):
        scores = fit.row_scores(split=split + 1).assign(truth=draw.cate.T.to_numpy().ravel())
        ranks = scores.groupby(["outcome", "fold"])["predicted"].rank(method="first", pct=True)
        by_group = scores.groupby(["outcome", np.ceil(5 * ranks - 1e-9)])["truth"].mean()
        truths.append(by_group[fit.names].to_numpy().reshape(-1, 5))
    truth, population = np.mean(truths, axis=0), source(_POPULATION, 1000)
    rows = [*_covered(f"Five groups, {label}", fit.cate_groups(), truth.ravel())]
    top = truth[:, -1] - truth[:, 0]
    rows += _covered(f"Top less bottom, {label}", fit.cate_groups_test(), top)
    for name, effects in population.cate.items():
        rule = fit.learn_policy({name: 1}, cost=effects.mean())
        gain = np.mean(rule.predict(population.data) * (effects - effects.mean()))
        # A rule's gain over itself is exactly zero, which would count as covered.
        table = rule.value().query("term in ('over_all', 'over_none') and std_error > 0")
        rows += _covered(f"A rule's gains, {label}", table.assign(outcome=name), gain)
    yield from (row | {"kind": "targeting"} for row in rows)
