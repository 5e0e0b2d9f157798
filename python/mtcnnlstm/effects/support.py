"""Whether the study speaks for a row."""

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import OverlapWarning, rows, warn
from ..crossfit.models import Model, Trained
from ..data.columns import column
from ..data.covariates import Covariates
from ..data.tables import Table, as_table


def covariate_support(fit: Model, new: Table | None = None) -> pd.DataFrame:
    """Say whether the study has evidence on the effect for each row, and if not, why.

    A row is unsupported if a covariate passes its range in the study by over a tenth of that range,
    or has a level or a gap that it never had there; or if one arm is absent among people like it.
    Its predicted effect is then an extrapolation. Support is no guarantee against confounding.

    Parameters
    ----------
    new
        Rows with the fit's covariates. By default, the fit's own.

    Returns
    -------
    `supported`, and for the other rows the first `reason` and the `covariate` that it concerns.
    That is empty where only a combination of covariates rules out an arm.

    Examples
    --------
    >>> table = fit.covariate_support(study.data.head(2).assign(x1=[0, 40]))
    >>> table["supported"].tolist(), table["covariate"].tolist()
    ([True, False], ['', 'x1'])
    """
    new, unseen = (None, {}) if new is None else _without_unseen_levels(fit, as_table(new))
    covariates, index = fit.rows_to_score(new)
    names, reasons = _first_faults(fit, covariates)
    for name, inside in reversed(unseen.items()):
        names[inside], reasons[inside] = name, f"'{name}' has a level that the study never saw"
    return pd.DataFrame({"supported": reasons == "", "covariate": names, "reason": reasons}, index)


def _without_unseen_levels(fit: Model, new: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Array]]:
    """Set to missing the levels that cannot be scored, and mark their rows, by covariate."""
    new, unseen = new.copy(), {}
    for item in fit.covariates.columns:
        if item.kind == "category":
            series = column(new, item.name)
            unseen[item.name] = item.level_numbers(series) < 0
            new[item.name] = series.mask(unseen[item.name])
    return new, unseen


def warn_of_unsupported(fit: Model, covariates: Covariates, arms: Array | None = None) -> None:
    """Count the unsupported rows in one warning. `arms` marks those that the rows need."""
    _, reasons = _first_faults(fit, covariates, arms)
    if len(counts := pd.Series(reasons[reasons != ""]).value_counts()):
        warn(
            f"The study does not speak for {rows(int(counts.sum()))} of {len(reasons):,}, whose "
            f"predictions are extrapolated. In {rows(int(counts.iloc[0]))}, {counts.index[0]}. "
            "covariate_support() gives each row's reason.",
            OverlapWarning,
        )


def _first_faults(fit: Model, covariates: Covariates, arms: Array | None = None) -> Array:
    if fit.imputed:  # A row is unsupported if it is so in most imputations.
        own = isinstance(fit, Trained) and covariates is fit.sample.covariates
        every = np.array(
            [
                _first_faults(f, f.sample.covariates if own else covariates, arms)
                for f in fit.imputed
            ]
        )
        faulty = every[:, 1] != ""
        earliest = np.take_along_axis(every, faulty.argmax(axis=0)[None, None], 0)[0]
        return np.where(faulty.mean(axis=0) > 0.5, earliest, "")
    first = np.full((2, len(covariates)), "", object)
    faults = fit.common_support.faults(covariates, fit.treatment) if fit.common_support else ()
    for inside, name, absent, reason in reversed(list(faults)):
        needed = True if arms is None or absent is None else arms[..., absent]
        first[:, inside & needed] = [[name], [reason]]
    return first
