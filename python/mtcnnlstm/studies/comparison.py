"""Several estimators on one data set."""

from collections.abc import Iterable

import pandas as pd

from ..core.control import Control, checked_seed
from ..core.progress import Progress, reporting
from ..data.tables import Table
from ..data.trajectory import Trajectory
from ..outcomes import Outcome
from ..outcomes.roles import as_outcomes
from ..reports.results import with_words
from .methods import Methods


def compare_estimators(
    data: Table,
    outcomes: Outcome | Iterable[Outcome],
    treatment: str,
    covariates: str | Trajectory | Iterable[str | Trajectory] | None = None,
    *,
    methods: str | Iterable[str] = ("default", "ipw", "regression", "tarnet"),
    scale: str | Iterable[str] = "response",
    level: float = 0.95,
    treated: object = None,
    weights: str | None = None,
    cluster: str | None = None,
    propensity: str | float | None = None,
    seed: int | None = None,
    control: Control | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Estimate the average effects by several methods, on one scale and horizon per outcome.

    Parameters
    ----------
    data, outcomes, treatment, covariates, treated, weights, cluster, propensity
        As in `fit_mtcnnlstm`, and so are `seed`, `control` and `progress`.
    methods
        Any of the cross-fitted models "default", "functional", "copula" and "plain"; the baselines
        "ipw", "regression" and "tarnet"; and "published_functional", "published_copula" and
        "published_plain", which are single fits with the papers' own, invalid, interval.
    scale
        "response" (that of `ate`), "link" (log odds, log rates and log hazards), or both.
    level
        The confidence level.

    Returns
    -------
    A row for each method, outcome and scale. `interval` says what `std_error`, `conf_low` and
    `conf_high` come from. `cate_mean`, `cate_sd` and `cate_n` describe the predicted individual
    effects. What a method cannot give is missing, and `note` says why.

    Examples
    --------
    >>> from mtcnnlstm import Continuous, plot_comparison
    >>> table = compare_estimators(
    ...     study.data, Continuous("y1"), "z", study.covariates, methods=["ipw", "regression"]
    ... )
    >>> table["estimate"].between(1.2, 1.8).all().item()
    True
    >>> figure = plot_comparison(table)
    """

    outcomes, seed = as_outcomes(outcomes), checked_seed(seed)
    chosen = Methods.checked(methods, scale, control, level, outcomes)
    roles = {"weights": weights, "cluster": cluster, "propensity": propensity}
    sample = chosen.read(data, outcomes, treatment, covariates, treated, **roles)
    outcomes = chosen.prepared(outcomes, sample)
    with reporting(progress, "Comparing") as report:
        table = pd.DataFrame([row for row, _ in chosen.run(sample, outcomes, seed, report)])
    return with_words(table, sample.treatment, outcomes)
