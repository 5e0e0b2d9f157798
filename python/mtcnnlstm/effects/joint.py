"""Inference across outcomes."""

import numpy as np
import pandas as pd

from ..crossfit.state import CrossFit
from ..data.columns import label
from ..inference.intervals import wald_test
from .comparison import compare
from .compliers import of_offer
from .options import Horizons, Names


def vcov(
    fit: CrossFit,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: Horizons = None,
    by: str | None = None,
    outcomes: Names = None,
    pairs: str = "reference",
    sample: bool = False,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the covariance of the estimates that `ate` gives with the same options.

    Rows and columns are named by outcome, and then by any group and arms, as in "time: Lev - Obs".

    Examples
    --------
    >>> fit.vcov().shape
    (3, 3)
    """
    comparison = compare(
        fit, target, contrast, estimand, horizon, outcomes, by, data, sample, pairs
    )
    estimates, cells = comparison.estimates, comparison.cells
    derivative = np.exp(estimates.value * comparison.ratio)
    names = list(cells["outcome"])
    if "horizon" in cells and np.size(np.asarray(horizon)) > 1:
        pairs_of = zip(names, cells["horizon"], strict=True)
        names = [name if np.isnan(time) else f"{name} at {time:g}" for name, time in pairs_of]
    if by is not None:
        names = [f"{name}: {group}" for name, group in zip(names, cells[by], strict=True)]
    if "reference" in cells:
        names = list(
            map(
                "{}: {} - {}".format,
                names,
                *(map(label, cells[each]) for each in ("arm", "reference")),
                strict=True,
            )
        )
    return pd.DataFrame(estimates.covariance * np.outer(derivative, derivative), names, names)


def joint_test(
    fit: CrossFit,
    *,
    target: str = "all",
    contrast: str = "difference",
    estimand: Names = None,
    horizon: Horizons = None,
    by: str | None = None,
    outcomes: Names = None,
    sample: bool = False,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Test that there is no average effect on any outcome: Wald's statistic, df, p_value.

    The options are those of `ate`. With `by`, the hypothesis is no effect in any group. With
    `Arms` it is that no two arms differ, with a `Dose` that there is no slope, and with an
    instrument that the offer has no effect.

    Examples
    --------
    >>> int(fit.joint_test()["df"].iloc[0])
    3
    """
    asked = target, contrast, estimand, horizon, outcomes, by, data, sample
    return pd.DataFrame([wald_test(compare(of_offer(fit), *asked).estimates)])
