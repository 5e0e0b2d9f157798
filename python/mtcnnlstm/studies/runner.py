"""Simulation studies: many draws, and how well each method recovers the truth."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.control import Control, checked_seed
from ..core.errors import InputError, checked_count, listing, warn
from ..core.progress import Progress, reporting
from ..outcomes import Survival
from ..outcomes.roles import as_outcomes
from ..study.sample import Sample
from .arguments import child_seed
from .folder import Folder, Records, fingerprint, require_seed, run_resumably
from .methods import Methods
from .simulation import Simulation, simulate_copula_paper

_CELL = ["method", "outcome", "scale", "estimand"]


def run_study(
    simulate: Callable[..., Simulation] = simulate_copula_paper,
    *,
    n: int = 1000,
    draws: int = 100,
    methods: str | Iterable[str] = "default",
    scale: str | Iterable[str] = "response",
    level: float = 0.95,
    summarize: bool = True,
    seed: int | None = None,
    control: Control | None = None,
    client: Any = None,
    folder: Folder = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Measure the bias, RMSE, root PEHE and coverage of methods over simulated draws.

    A draw depends only on `seed` and its number, so the result is the same on any workers, and
    however often the study was interrupted.

    Parameters
    ----------
    simulate
        Called as `simulate(n, seed=...)`, it returns a `Simulation`.
    n, draws
        The rows of a draw, and the number of draws.
    methods, scale, level, seed, control, progress
        As in `compare_estimators`.
    summarize
        Whether to return `summarize_study`'s table. If false, each draw's rows are returned as
        `compare_estimators` gives them, with `draw`, `truth` and `root_pehe`.
    client
        A `dask.distributed.Client` to run the draws on.
    folder
        Keeps each finished draw. The same call, or one with more draws, then runs only the rest.

    Examples
    --------
    >>> table = run_study(n=200, draws=2, methods="ipw", seed=1, folder=folder)
    >>> table["truth"].round(2).tolist()
    [1.5, 0.24, -0.21]
    """

    require_seed(seed, folder)
    n, draws, seed = checked_count("n", n), checked_count("draws", draws), checked_seed(seed)
    first = _simulated(simulate, n, seed, 1)
    outcomes = as_outcomes(first.outcomes)
    chosen = Methods.checked(methods, scale, control, level, outcomes)
    require_horizons(first)
    # The first draw stands for the simulator, whose name would not show that it has changed.
    digest = fingerprint(_read(first, chosen), outcomes, first.ate, first.cate, first.link_ate)
    settings = {"n": n, "seed": seed, "simulate": digest, **chosen.settings()}
    task = partial(_draw, simulate, n, seed, chosen)
    with reporting(progress, "Simulating") as report:
        results = run_resumably(task, draws, client, folder, settings, report)
    table = pd.DataFrame([row for records in results for row in records])
    return summarize_study(table) if summarize else table


def summarize_study(draws: pd.DataFrame) -> pd.DataFrame:
    """Summarise the table that `run_study(summarize=False)` returns.

    Returns
    -------
    A row for each method, outcome and scale: the number of `draws` with an estimate, the `truth`,
    the `bias` and its Monte Carlo error `bias_se`, the `rmse`, the estimates' `sd` and their mean
    `std_error`, the share of intervals that hold the truth in `coverage`, the mean `root_pehe`
    (root mean squared error of individual effects), `interval`, and one of the draws' notes.

    Examples
    --------
    >>> draws = run_study(n=200, draws=2, methods="ipw", summarize=False, seed=1)
    >>> summarize_study(draws)["draws"].tolist()
    [2, 2, 2]
    """
    if not isinstance(draws, pd.DataFrame) or not {"draw", "root_pehe", *_CELL} <= set(draws):
        raise InputError("`draws` must be the table that run_study() returns without summarizing.")
    rows = []
    for cell, part in draws.groupby(_CELL, sort=False):
        error = part["estimate"] - part["truth"]
        bounded = part.dropna(subset=["conf_low", "truth"])
        failed = part["estimate"].isna()
        notes = part["note"][failed if failed.any() else part["note"] != ""]
        rows.append(
            dict(zip(_CELL, cell, strict=True))
            | {
                "draws": int((~failed).sum()),
                "truth": part["truth"].mean(),
                "bias": error.mean(),
                "bias_se": error.sem(),
                "rmse": np.sqrt((error**2).mean()),
                "sd": part["estimate"].std(),
                "std_error": part["std_error"].mean(),
                "coverage": bounded["truth"].between(bounded.conf_low, bounded.conf_high).mean(),
                "root_pehe": part["root_pehe"].mean(),
                "interval": next(iter(part["interval"][~failed]), "none"),
                "note": next(iter(notes), ""),
            }
        )
    table = pd.DataFrame(rows)
    partial_cells = table["draws"].between(1, draws["draw"].nunique() - 1)
    if partial_cells.any():
        warn(
            f"Some draws failed for {listing(table['method'][partial_cells].unique())}, and are "
            "left out, which can flatter a method. See the columns `draws` and `note`."
        )
    return table


def require_horizons(simulation: Simulation) -> None:
    """Refuse a censored time whose estimand would change from draw to draw."""
    for outcome in as_outcomes(simulation.outcomes):
        if isinstance(outcome, Survival) and outcome.horizon is None:
            raise InputError(f"Give '{outcome.name}' the horizon that its true effect refers to.")


def _simulated(simulate: Callable[..., Simulation], n: int, seed: int, draw: int) -> Simulation:
    simulation = simulate(n, seed=child_seed(seed, draw, 0)) if callable(simulate) else None
    if not isinstance(simulation, Simulation):
        raise InputError("`simulate` must be a function of `n` and `seed` that gives a Simulation.")
    return simulation


def _read(study: Simulation, chosen: Methods) -> Sample:
    return chosen.read(study.data, as_outcomes(study.outcomes), study.treatment, study.covariates)


def _draw(
    simulate: Callable[..., Simulation], n: int, seed: int, chosen: Methods, draw: int
) -> Records:
    study, records = _simulated(simulate, n, seed, draw), []
    outcomes = as_outcomes(study.outcomes)
    for row, estimate in chosen.run(_read(study, chosen), outcomes, child_seed(seed, draw, 1)):
        truth, each = study.truth(row["outcome"], row["scale"])
        error = pd.Series((np.nan if estimate.cate is None else estimate.cate) - each)
        root_pehe = float(np.sqrt((error**2).mean()))
        records.append({"draw": draw, **row, "truth": truth, "root_pehe": root_pehe})
    return records
