"""Each plot draws the numbers of its table, in the right panel and for the right arm."""

import numpy as np
import pytest

from mtcnnlstm import (
    compare_estimators,
    perturbation_analysis,
    plot_comparison,
    plot_perturbation,
    plot_shap,
)

INTERVALS = {
    "effects": "ate",
    "subgroups": "subgroup_effects",
    "projection": "best_linear_projection",
    "confounding": "confounding_sensitivity",
    "misclassification": "misclassification_sensitivity",
}


def panels(fit, kind, method):
    table = getattr(fit, method)()
    if "term" in table:
        table = table[table.term != "(Intercept)"]
    pairs = list(zip(fit.plot(kind).axes, table.groupby("outcome", sort=False), strict=True))
    assert all(name in axes.get_title("left") + axes.get_title() for axes, (name, _) in pairs)
    return [(axes, part) for axes, (_, part) in pairs]


def by_arm(artists, axes):
    """Pair the artists with the arms that the legend names, in the same order."""
    legend = axes.get_legend() or axes.figure.legends[0]
    arms = [text.get_text().partition("(")[2].rstrip(")") for text in legend.get_texts()]
    assert sorted(arms) == ["control", "treated"]
    return dict(zip(arms, artists, strict=True))


@pytest.mark.parametrize("kind", INTERVALS)
def test_interval_plots_draw_the_estimates_and_limits(fit, kind):
    for axes, part in panels(fit, kind, INTERVALS[kind]):
        np.testing.assert_allclose(axes.lines[0].get_xdata(), part.estimate)
        limits = np.array(axes.collections[0].get_segments())[..., 0]
        np.testing.assert_allclose(limits, part[["conf_low", "conf_high"]])


def test_curves_of_effects_are_their_tables(fit):
    for axes, part in panels(fit, "toc", "toc"):
        np.testing.assert_allclose(axes.lines[0].get_xydata(), part[["share", "estimate"]])
    for axes, part in panels(fit, "cate_interval", "cate_interval"):
        np.testing.assert_allclose(axes.lines[0].get_ydata(), np.sort(part.estimate))
    for axes, average in zip(fit.plot("individual").axes, fit.ate().estimate, strict=True):
        assert axes.lines[-1].get_xdata()[0] == average


def test_each_arm_has_its_own_survival_curve_and_propensities(fit):
    ((axes, table),) = panels(fit, "survival", "survival_curves")
    for arm, line in by_arm(axes.lines, axes).items():
        curve = table[table.arm == arm][["time", "estimate"]].to_numpy()
        np.testing.assert_allclose(line.get_xydata(), [[0, 1], *curve])
    (axes,), table = fit.plot("overlap").axes, fit.propensities()
    for arm, stairs in by_arm(axes.patches, axes).items():
        heights, edges, _ = stairs.get_data()
        expected = np.histogram(table.propensity[table.arm == arm], edges)[0]
        np.testing.assert_array_equal(np.abs(heights), expected)


def test_checks_draw_their_tables(fit):
    (axes,), table = fit.plot("balance").axes, fit.balance().set_index("covariate")
    shown = table.loc[[label.get_text() for label in axes.get_yticklabels()]]
    for line in axes.lines[:2]:
        np.testing.assert_allclose(line.get_xdata(), shown[line.get_label().split()[0]].abs())
    ((axes, table),) = panels(fit, "rootogram", "rootogram")
    np.testing.assert_allclose(axes.lines[0].get_ydata() ** 2, table.expected)
    np.testing.assert_allclose([bar.get_height() ** 2 for bar in axes.patches], table.observed)


def test_each_line_of_numbers_at_risk_is_its_arms(fit):
    (axes,), counts = fit.plot("survival").axes, fit.numbers_at_risk()
    lines = {}
    for text in axes.texts[1:]:
        lines.setdefault(text.xyann[1], []).append((text.xy[0], text.get_text()))
    for ((_, name), *numbers), (arm, own) in zip(
        lines.values(), counts.groupby("arm"), strict=True
    ):
        assert arm in name
        assert numbers == list(zip(own.time, own.at_risk.astype(str), strict=True))


def test_a_forest_names_each_row_and_prints_its_numbers(fit):
    for axes, part in panels(fit, "subgroups", "subgroup_effects"):
        names = [label.get_text() for label in axes.get_yticklabels()]
        assert names == list(map("{} (n = {})".format, part.subgroup, part.rows, strict=True))
        assert [text.get_text() for text in axes.texts] == list(part.text)
        shown = float(part.text.iloc[1].split()[-1])
        assert shown == pytest.approx(part.p_interaction.iloc[1], abs=0.005)


def test_shap_plots_draw_their_values(fit, study):
    values = fit.shap_values(study.data.head(3), background=5)
    own = values[values.outcome == "y2"]
    axes = plot_shap(values).axes[1]
    names = [label.get_text() for label in axes.get_yticklabels()]
    importance = own.shap.abs().groupby(own.covariate).mean()
    np.testing.assert_allclose([bar.get_width() for bar in axes.patches], importance[names])
    points = plot_shap(values, "dependence", covariate="x2").axes[1].collections[0].get_offsets()
    np.testing.assert_allclose(points, own[own.covariate == "x2"][["value", "shap"]])
    bars, row = plot_shap(values, "case", row=2).axes[1].patches, own[own.row == 2]
    np.testing.assert_allclose(sorted(bar.get_width() for bar in bars), sorted(row.shap), atol=1e-9)


def test_plots_of_studies_draw_each_methods_estimates(study):
    given = study.data, study.outcomes[0], "z", study.covariates
    options = {"methods": ["regression", "ipw"], "seed": 1, "progress": False}
    table = compare_estimators(*given, **options)
    (axes,) = plot_comparison(table).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == list(table.method)
    np.testing.assert_allclose(axes.lines[1].get_xydata(), np.transpose([table.estimate, [0, 1]]))
    table = perturbation_analysis(*given, rates=[0, 0.2], **options)
    for line in plot_perturbation(table).axes[0].lines:
        np.testing.assert_allclose(
            line.get_ydata(), table.estimate[table.method == line.get_label()]
        )
