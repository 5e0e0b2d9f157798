"""What a paper needs: tables that stack, Table 1, the table of effects, E-values and the report."""

import re
from base64 import b64decode
from html import escape

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.weightstats import DescrStatsW

from mtcnnlstm import (
    Arms,
    Binary,
    Continuous,
    Control,
    Count,
    Dose,
    InputError,
    Recurrent,
    Survival,
    fit_mtcnnlstm,
    load,
    simulate_copula_paper,
)
from mtcnnlstm.sensitivity.e_values import e_value
from tests.python.event_histories import first_events, start_stop
from tests.python.without_network import regression_fit

HOSTILE = "<script>alert(1)</script> $x^{$ {{ 7 * 7 }}"
DATA = simulate_copula_paper(500, seed=3).data
DATA = DATA.assign(
    z=pd.Categorical.from_codes(DATA.z, ["Usual care", "Drug"]),
    stage=np.select([DATA.x1 < -0.5, DATA.x1 < 0.5], ["early", "<b>middle</b>"], "late"),
    smoker=1 * (DATA.x4 > 0.5),
    x2=DATA.x2.mask(np.arange(500) % 10 == 0),
    secret=[f"person-{number}" for number in range(500)],
    died=1 * (DATA.y1 > 1.5),
    w=1 + (DATA.x5 > 0),
).set_index("secret", drop=False)
TREATED = (DATA.z == "Drug").to_numpy()
COVARIATES = ["x1", "x2", "stage", "smoker"]


@pytest.fixture(scope="module")
def paper():
    outcomes = [
        Continuous("y1", label="Weight", unit="kg"),
        Count("y2", label=HOSTILE),
        Survival("y3", "event", horizon=1.5, label="Death", unit="years"),
    ]
    labels, control = {"x1": "Age, years", "stage": "Stage", "z": "Arm"}, Control(steps=100)
    return fit_mtcnnlstm(
        DATA, outcomes, "z", COVARIATES, labels=labels, seed=1, control=control, progress=False
    )


def test_any_tables_of_effects_stack_and_each_row_says_what_it_is(paper):
    stack = pd.concat(
        [
            paper.ate(),
            paper.ate(
                target="treated", contrast="ratio", estimand="risk", outcomes="y3", horizon=1
            ),
            paper.ate(by="smoker", outcomes="y1"),
            paper.group_differences("smoker", outcomes="y1"),
            paper.cate_groups(2, outcomes="y3"),
            paper.best_linear_projection("x1", target="overlap", outcomes="y1").tail(1),
        ],
        ignore_index=True,
    )
    said = stack[["estimand", "contrast", "target", "horizon", "subgroup"]].fillna("")
    assert said.to_numpy().tolist() == [
        ["mean", "difference", "all", "", ""],
        ["mean", "difference", "all", "", ""],
        ["rmst", "difference", "all", 1.5, ""],
        ["risk", "ratio", "treated", 1, ""],
        ["mean", "difference", "all", "", "smoker: 0"],
        ["mean", "difference", "all", "", "smoker: 1"],
        ["mean", "difference", "all", "", "smoker: 1 against 0"],
        *[["rmst", "difference", "all", 1.5, ""]] * 2,
        ["mean", "difference", "overlap", "", ""],
    ]
    released = ["outcome", "estimand", "estimate", "std_error", "conf_low", "conf_high", "p_value"]
    assert list(paper.ate())[:7] == released


def test_table_one_agrees_with_pandas_and_statsmodels(paper):
    table = paper.table_one(weighting="propensity", formatted=False)
    table = table.set_index(["covariate", "stage", "arm"]).sort_index()
    chance = paper.propensities()["propensity"].to_numpy()
    inverse = 1 / np.where(TREATED, chance, 1 - chance)
    for name, values in {"x2": DATA.x2, "stage: late": 1.0 * (DATA.stage == "late")}.items():
        by_arm, share = values.groupby(TREATED), name != "x2"
        before, after = table.loc[name, "before"], table.loc[name, "after"]
        assert before["count"].tolist() == (by_arm.sum() if share else by_arm.count()).tolist()
        np.testing.assert_allclose(before["mean"], by_arm.mean())
        np.testing.assert_allclose(before["sd"], by_arm.std() * (np.nan if share else 1))
        pooled_sd = by_arm.var(ddof=0 if share else 1).mean() ** 0.5
        assert before["smd"]["treated"] == pytest.approx(np.diff(by_arm.mean())[0] / pooled_sd)
        rows = [(arm == TREATED) & values.notna().to_numpy() for arm in (False, True)]
        means = [DescrStatsW(values[each], inverse[each]).mean for each in rows]
        np.testing.assert_allclose(after["mean"], means)
        assert after["smd"]["treated"] == pytest.approx(np.diff(means)[0] / pooled_sd)
        if not share:
            variances = [np.cov(values[each], aweights=inverse[each]) for each in rows]
            np.testing.assert_allclose(after["sd"] ** 2, variances)


@pytest.mark.parametrize("treatment", ["z", Arms("stage")])
def test_table_one_shows_the_balance_that_the_estimate_has(treatment):
    fit = regression_fit(DATA, Binary("died"), ["x3", "smoker"], treatment=treatment, weights="w")
    table = fit.table_one(formatted=False).dropna(subset="smd")
    for stage, part in table.groupby("stage"):
        np.testing.assert_allclose(np.sort(part["smd"]), np.sort(fit.balance()[stage]), atol=1e-4)


def test_table_one_is_laid_out_in_the_users_words(paper):
    table = paper.table_one(["x1", "smoker", "x6"]).set_index("Characteristic")
    drug, own = f"Drug (n = {TREATED.sum()})", DATA[TREATED]
    assert list(table.index) == ["Age, years, mean (SD)", "smoker, n (%)", "x6, mean (SD)"]
    assert table[drug].iloc[0] == f"{own.x1.mean():.2f} ({own.x1.std():.2f})"
    assert table[drug].iloc[1] == f"{own.smoker.sum()} ({own.smoker.mean():.1%})"


def test_the_table_of_effects_has_each_arms_rows_events_and_mean(paper):
    options = {"estimand": "risk", "horizon": 1, "outcomes": "y3"}
    row = paper.effect_table(contrast="ratio", formatted=False, **options).iloc[0]
    events = ((DATA.event == 1) & (DATA.y3 <= 1)).groupby(TREATED).sum()
    assert [row.rows_control, row.rows_treated] == np.bincount(TREATED).tolist()
    assert [row.events_control, row.events_treated] == events.tolist()
    means = paper.arm_means(**options).estimate
    np.testing.assert_allclose([row.mean_control, row.mean_treated], means)
    assert row.estimate == pytest.approx(means[1] / means[0])
    cells = paper.effect_table(contrast="ratio", **options).iloc[0]
    assert cells[["Outcome", "Measure"]].tolist() == ["Death", "Risk at 1 years"]
    assert cells["Drug, n (events)"] == f"{TREATED.sum()} ({events[True]})"
    assert float(cells["Drug, adjusted"]) == pytest.approx(means[1], abs=1e-3)
    assert cells["Ratio (95% CI)"].startswith(f"{row.estimate:.3f} ({row.conf_low:.3f} to ")


def test_subgroups_are_those_of_ate_and_group_test(paper):
    table = paper.subgroup_effects(["stage", "x1"], outcomes="y1")
    cut = float(table["group"].iloc[-1].split()[0])
    assert cut == pytest.approx(DATA.x1.median(), abs=0.05)
    data = DATA.assign(upper=DATA.x1 >= cut)
    parts = [paper.ate(by=by, outcomes="y1", data=data) for by in (None, "stage", "upper")]
    np.testing.assert_allclose(table["estimate"], pd.concat(parts)["estimate"])
    tests = [paper.group_test(by, outcomes="y1", data=data).p_value[0] for by in ("stage", "upper")]
    np.testing.assert_allclose(table["p_interaction"], [np.nan, *np.repeat(tests, [3, 2])])


def test_numbers_at_risk_allow_for_delayed_entry():
    data = first_events(400, late=True)
    fit = regression_fit(data, Survival("time", "ended", 2, entry="entry", origin=0.3), ["x"])
    for row in fit.numbers_at_risk([0.5, 1]).itertuples():
        own = data[data.z == (row.arm == "treated")]
        assert row.at_risk == np.sum((own.entry < row.time) & (own.time >= row.time))
        assert row.events == own.ended[(own.time > 0.3) & (own.time <= row.time)].sum()


def test_e_values_are_those_of_the_published_examples():
    # Smoking and lung cancer, and breastfeeding, as the EValue package and its paper work them.
    np.testing.assert_allclose(e_value([10.73, 8.02, 3.9]), [20.94777, 15.52336, 7.263034], 1e-6)
    np.testing.assert_allclose(e_value([0.8, 0.91, 1]), [1.81, 1.43, 1], atol=0.005)


def test_each_outcome_has_the_e_value_of_its_own_ratio(paper):
    table = paper.e_values()
    ratios = paper.ate(contrast="ratio", estimand="risk", outcomes=["y2", "y3"])
    approximate = np.exp(0.91 * paper.ate().estimate[0] / DATA.y1.std())
    np.testing.assert_allclose(table["ratio"], [approximate, *ratios.estimate])
    for row in table.itertuples():
        nearer = 1 if row.ratio_low < 1 < row.ratio_high else min(row.ratio_low, row.ratio_high)
        assert [row.e_value, row.e_value_interval] == pytest.approx(e_value([row.ratio, nearer]))
    bounds = paper.confounding_sensitivity()
    np.testing.assert_allclose(bounds["e_value"], table["e_value"].repeat(3))


def test_figures_name_the_outcomes_units_and_horizons_also_after_saving(paper, tmp_path):
    paper.save(tmp_path / "fit")
    figure = load(tmp_path / "fit").plot(target="treated")
    assert [axes.get_title("left") for axes in figure.axes] == [
        "Weight: difference in mean (kg) among the treated",
        f"{HOSTILE}: difference in mean among the treated",
        "Death: difference in RMST up to 1.5 years among the treated",
    ]
    assert figure.get_supxlabel() == "Treatment 'Arm': treated is 'Drug', control is 'Usual care'"


def test_the_report_stands_alone_keeps_labels_as_text_and_holds_no_row(paper, tmp_path):
    paper.write_report(tmp_path / "study.html", title=HOSTILE)
    page = (tmp_path / "study.html").read_text("utf-8")
    pictures = [b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', page)]
    assert len(pictures) == 5
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    for text in (page, *pictures):
        assert not re.search("<script|<b>middle|person-", text)
    assert page.count(escape(HOSTILE)) > 3
    for table in (paper.table_one(), paper.effect_table()):
        assert all(f">{escape(cell)}</td>" in page for cell in table.to_numpy().ravel())
    for words in (
        "(Drug against Usual care)",
        "missing-indicator",
        "Hirshberg, D. A.",
        "TensorFlow 2",
    ):
        assert words in page
    assert "Barnard" not in page


def test_a_report_replaces_only_a_web_page(paper, tmp_path):
    with pytest.raises(InputError, match="must end in"):
        paper.write_report(tmp_path / "data.csv")


@pytest.mark.filterwarnings("ignore::mtcnnlstm.MtcnnlstmWarning")
@pytest.mark.parametrize(
    ("data", "outcome", "options", "words"),
    [
        (DATA, Binary("died"), {"treatment": Arms("stage")}, "late against"),
        (DATA, Continuous("y1"), {"treatment": Dose("x3")}, "Slope (95% CI)"),
        (
            DATA.assign(took=TREATED * (DATA.x3 > -1)),
            Survival("y3", "event"),
            {"treatment": "took", "instrument": "z"},
            "Anderson and Rubin",
        ),
        (DATA, Continuous("y1"), {"propensity": 0.5}, "no covariates"),
        (
            start_stop(300),
            Recurrent("start", "stop", "event", id="id", terminal="died", label="Admissions"),
            {},
            "Admissions (mean number of events up to",
        ),
    ],
)
def test_every_design_has_a_report(data, outcome, options, words, tmp_path):
    covariates = [] if "propensity" in options else ["x" if "x" in data else "x5"]
    regression_fit(data, outcome, covariates, **options).write_report(tmp_path / "study.html")
    page = (tmp_path / "study.html").read_text("utf-8")
    assert words in page
    assert not re.search(r">[^<]*\bnan\b", page)
