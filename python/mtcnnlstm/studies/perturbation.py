"""How the estimates move when some treatment labels are flipped."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..api.fit import Fit
from ..core.control import Control, checked_seed
from ..core.errors import InputError, checked_count
from ..core.progress import Progress, reporting
from ..crossfit.models import Trained
from ..data.observed import Values
from ..data.tables import Table
from ..data.trajectory import Trajectory
from ..outcomes import Outcome
from ..outcomes.roles import as_outcomes
from ..reports.results import with_words
from ..study.sample import Sample
from .arguments import child_seed, several, several_of
from .folder import Folder, Records, fingerprint, require_seed, run_resumably
from .methods import Methods
from .runner import require_horizons
from .simulation import Simulation

KINDS = ("misclassified", "published")
# The kind, the rate and the draw.
Cell = tuple[str, float, int]


def perturbation_analysis(
    data: Table | Simulation,
    outcomes: Outcome | Iterable[Outcome] | None = None,
    treatment: str | None = None,
    covariates: str | Trajectory | Iterable[str | Trajectory] | None = None,
    *,
    rates: float | Iterable[float] = (0, 0.05, 0.1, 0.15),
    kind: str | Iterable[str] = "misclassified",
    draws: int = 1,
    methods: str | Iterable[str] = "default",
    scale: str | Iterable[str] = "response",
    level: float = 0.95,
    treated: object = None,
    weights: str | None = None,
    cluster: str | None = None,
    seed: int | None = None,
    control: Control | None = None,
    client: Any = None,
    folder: Folder = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Flip a share of the treatment labels at random, and estimate the effects again.

    Parameters
    ----------
    data, outcomes, treatment, covariates
        As in `fit_mtcnnlstm`, or a `Simulation` alone.
    rates
        The shares to flip, below one half. A higher rate flips the same rows, and more.
    kind
        "misclassified" keeps the outcomes, so the flipped labels are wrong. "published" follows
        the copula paper and draws the flipped rows' outcomes again for their new arm, so no label
        is wrong; for data of your own, they are drawn from a fit of the default model. Or both.
    draws
        How many times to choose the rows to flip.
    methods, scale, level, treated, weights, cluster, seed, control, progress
        As in `compare_estimators`.
    client, folder
        As in `run_study`.

    Returns
    -------
    The table of `compare_estimators` for each `kind`, `rate` and `draw`, and for a simulation the
    `truth`. The intervals take the labels as given.

    Examples
    --------
    >>> from mtcnnlstm import plot_perturbation
    >>> table = perturbation_analysis(study, rates=[0, 0.15], methods="ipw", seed=1)
    >>> table.query("outcome == 'y1'")["estimate"].is_monotonic_decreasing
    True
    >>> figure = plot_perturbation(table)
    """

    require_seed(seed, folder)
    study, given = None, [part is not None for part in (outcomes, treatment, covariates)]
    if isinstance(data, Simulation) and not any(given):
        require_horizons(study := data)
        data, outcomes = study.data, study.outcomes
        treatment, covariates = study.treatment, study.covariates
    if outcomes is None or treatment is None or isinstance(data, Simulation):
        raise InputError(
            "Give a table with its outcomes, treatment and covariates, or a Simulation."
        )
    outcomes, seed, rates = as_outcomes(outcomes), checked_seed(seed), _checked_rates(rates)
    kinds, draws = several_of("kind", kind, KINDS), checked_count("draws", draws)
    chosen = Methods.checked(methods, scale, control, level, outcomes)
    roles = {"weights": weights, "cluster": cluster}
    sample = chosen.read(data, outcomes, treatment, covariates, treated, **roles)
    outcomes = chosen.prepared(outcomes, sample)
    other, known = sample.observed, None if study is None else study.counterfactual
    if "published" in kinds and known is not None:
        other = tuple(outcome.read(known) for outcome in outcomes)
    elif "published" in kinds:
        fit = Fit.train(sample, outcomes, "default", chosen.control, seed)
        other = other_arm(fit, np.random.default_rng(child_seed(seed, 0)))

    # Draws come last, so that adding some keeps the numbers of the finished tasks.
    cells = [(each, rate, draw + 1) for draw, each, rate in product(range(draws), kinds, rates)]
    # With no flips, all kinds and draws are one task.
    task_of = {cell: cell if cell[1] else (kinds[0], 0.0, 1) for cell in cells}
    tasks = list(dict.fromkeys(task_of.values()))
    digest = fingerprint(sample, outcomes, known)
    settings = {"data": digest, "rates": rates, "kind": kinds, "seed": seed, **chosen.settings()}
    task = partial(_perturbed, sample, outcomes, other, chosen, seed, tasks)
    with reporting(progress, "Perturbing") as report:
        results = run_resumably(task, len(tasks), client, folder, settings, report)
    by_task = dict(zip(tasks, results, strict=True))
    table = pd.DataFrame(
        dict(zip(("kind", "rate", "draw"), cell, strict=True)) | row
        for cell in cells
        for row in by_task[task_of[cell]]
    )
    if study is not None:
        pairs = zip(table["outcome"], table["scale"], strict=True)
        table["truth"] = [study.truth(*pair)[0] for pair in pairs]
    return with_words(table, sample.treatment, outcomes)


def flipped(
    sample: Sample, rate: float, seed: int, other: tuple[Values, ...] | None = None
) -> Sample:
    """Flip a share of the labels, and give those rows the `other` arm's outcomes if given."""
    flips = np.random.default_rng(seed).permutation(len(sample)) < round(rate * len(sample))
    observed = tuple(
        new.where(flips, old)
        for old, new in zip(sample.observed, other or sample.observed, strict=True)
    )
    return replace(sample, assigned=sample.assigned ^ flips, observed=observed)


def _perturbed(
    sample: Sample,
    outcomes: tuple[Outcome, ...],
    other: tuple[Values, ...],
    chosen: Methods,
    seed: int,
    tasks: list[Cell],
    number: int,
) -> Records:
    kind, rate, draw = tasks[number - 1]
    changed = flipped(sample, rate, child_seed(seed, draw), other if kind == "published" else None)
    return [row for row, _ in chosen.run(changed, outcomes, seed)]


def _checked_rates(rates: Any) -> list[float]:
    distinct = several("rates", rates)
    for rate in distinct:
        if not isinstance(rate, Real) or not 0 <= float(rate) < 0.5:
            raise InputError(
                f"`rates` must be shares from 0 to below 0.5, like 0.05, not {rate!r}."
            )
    return [float(rate) for rate in distinct]


def other_arm(fit: Trained, rng: np.random.Generator) -> tuple[Values, ...]:
    """Draw every row's outcomes for the arm that it was not in. Missing ones stay missing."""
    parts = zip(fit.outcomes, fit.sample.observed, fit.training_predictions(), strict=True)
    return tuple(
        outcome.draw(observed, prediction, 1 - fit.sample.assigned, rng).only(observed.present)
        for outcome, observed, prediction in parts
    )
