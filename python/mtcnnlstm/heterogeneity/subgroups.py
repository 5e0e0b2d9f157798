"""Differences in the average effect between subgroups."""

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..crossfit.state import CrossFit
from ..effects.answer import ComplierAnswer
from ..effects.comparison import Comparison, compare
from ..effects.compliers import WEAK
from ..effects.options import Names
from ..effects.question import with_subgroups
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table, wald_test


def group_test(
    fit: CrossFit,
    by: str,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    sample: bool = False,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Test, for each outcome, that the effect is the same in all groups of `by`.

    The options are those of `ate`. The answer depends on the contrast: equal ratios are in
    general unequal differences. The columns are Wald's statistic, df and p_value.

    Examples
    --------
    >>> data = study.data.assign(high=study.data["x2"] > 0)
    >>> list(fit.group_test("high", data=data)["df"])
    [1, 1, 1]
    """
    comparison = compare(fit, target, contrast, estimand, horizon, outcomes, by, data, sample)
    return interaction_tests(comparison, by)


def interaction_tests(comparison: Comparison, by: str) -> pd.DataFrame:
    """Give the table of `group_test`."""
    differences, _, first = _against_first(comparison, by)
    cells = comparison.cells.iloc[np.unique(first)].drop(columns=by).reset_index(drop=True)
    return cells.join(
        pd.DataFrame(wald_test(differences.take(first == at)) for at in np.unique(first))
    )


def group_differences(
    fit: CrossFit,
    by: str,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: float | None = None,
    outcomes: Names = None,
    sample: bool = False,
    simultaneous: bool = False,
    level: float = 0.95,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Compare the effect in each group of `by` with that in the first, the `reference`.

    The options are those of `ate`. Differences are subtracted, and ratios are divided. With `Arms`,
    each `arm` has its effect against the `reference_arm`.

    Examples
    --------
    >>> data = study.data.assign(high=study.data["x2"] > 0)
    >>> list(fit.group_differences("high", data=data)["reference"])
    [False, False, False]
    """
    comparison = compare(fit, target, contrast, estimand, horizon, outcomes, by, data, sample)
    differences, others, first = _against_first(comparison, by)
    cells = comparison.cells.iloc[others].reset_index(drop=True)
    cells = cells.rename(columns={"reference": "reference_arm"})
    cells.insert(2, "reference", comparison.cells[by].iloc[first].array)
    scale = {"logged": comparison.ratio[others], "largest": 2 * comparison.largest[others]}
    table = cells.join(interval_table(differences, level, simultaneous=simultaneous, **scale))
    return with_subgroups(table, by, "reference")


def _against_first(comparison: Comparison, by: str) -> tuple[Estimates, Array, Array]:
    """Subtract each effect's first group from its others, and return the numbers of both."""
    cells, answer = comparison.cells, comparison.answer
    if isinstance(answer, ComplierAnswer):
        strength = [
            1 / (answer.cell(each).error[2:].max() ** 2 + 1e-300) for each in comparison.kept
        ]
        if len(weak := cells[by][np.less(strength, WEAK)].unique()):
            raise InputError(
                f"The instrument is weak where '{by}' is {listing(weak)}, so the groups' effects "
                "cannot be compared. ate(by=) gives a valid interval for each."
            )
    codes = cells.groupby(
        [name for name in ("outcome", "arm", "horizon") if name in cells], sort=False, dropna=False
    ).ngroup()
    first = np.unique(codes, return_index=True)[1][codes]
    others = np.flatnonzero(first != np.arange(len(codes)))
    if not len(others):
        raise InputError(f"Fewer than two groups of '{by}' can be compared. Use larger groups.")
    contrasts = np.eye(len(codes))[others] - np.eye(len(codes))[first[others]]
    estimates, separate = comparison.estimates, comparison.answer.clusters is None
    return estimates.mapped(contrasts @ estimates.value, contrasts, separate), others, first[others]
