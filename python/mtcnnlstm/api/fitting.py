"""The main call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.control import Control, checked_control, checked_seed
from ..core.errors import OverlapWarning, require_choice, warn
from ..core.progress import Progress, reporting
from ..data.tables import Table, as_table
from ..data.trajectory import Trajectory
from ..effects.compliers import weakness_note
from ..effects.positivity import caveats
from ..learners.presets import MODELS
from ..outcomes import Outcome
from ..outcomes.resolving import resolved
from ..outcomes.roles import any_outcomes, as_covariates, as_outcomes, refuse_double_roles
from ..study.sample import read_sample
from ..treatments.arms import Arms
from ..treatments.base import TWO_ARMS
from ..treatments.dose import Dose
from .fit import Fit


def fit_mtcnnlstm(
    data: Table,
    outcomes: Outcome | Iterable[Outcome],
    treatment: str | Arms | Dose,
    covariates: str | Trajectory | Iterable[str | Trajectory] | None = None,
    *,
    model: str = "default",
    treated: object = None,
    instrument: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    propensity: str | float | Mapping[Any, str | float] | None = None,
    seed: int | None = None,
    control: Control | None = None,
    client: Any = None,
    progress: Progress = True,
) -> Fit:
    """Estimate a treatment's average and individual effects on several outcomes.

    Parameters
    ----------
    data
        A pandas, polars or pyarrow table with a row per person, or for `Recurrent` per interval.
        Covariates may be missing, and outcomes may be missing at random.
    outcomes
        Any mix of `Continuous`, `Binary`, `Count`, `Survival` and `Recurrent`.
    treatment
        The column of a treatment with two values; or `Arms` for more, or a `Dose`.
    covariates
        Columns, and `Trajectory` histories, that were measured before treatment. A randomised
        trial needs none.
    model
        "default", or a published network: "functional", "copula" or "plain".
    treated
        The label of the treated arm. By default 1, true or yes in any letter case, and failing
        that a categorical's second used level. The codes 1 and 2 need it, and so does a second
        level that reads as a control, such as "placebo".
    instrument
        A column with two values, such as a random offer, that moves a treatment with two values
        and nothing else. Effects are then those on compliers, and the treatment may be confounded.
    weights, cluster, propensity
        Columns of sampling weights, of cluster labels, and of known probabilities of treatment.
        `propensity` may also be one probability for all rows, such as 0.5. With `Arms` it maps each
        label to a probability or a column, and with an instrument it is the chance of the offer.
    seed
        Makes the fit repeatable. One is drawn and stored if none is given.
    control
        Tuning settings.
    client
        A `dask.distributed.Client` to run the control's `repeats` on. The result is the same.
    progress
        Whether a long fit shows a bar, or a function that takes the share done.

    Examples
    --------
    >>> from mtcnnlstm import simulate_copula_paper
    >>> study = simulate_copula_paper(500, seed=1)
    >>> fit = fit_mtcnnlstm(study.data, study.outcomes, "z", study.covariates, seed=1)
    >>> list(fit.ate()["estimand"])
    ['mean', 'mean', 'rmst']
    """
    require_choice("model", model, MODELS)
    outcomes = (any_outcomes if model == "default" else as_outcomes)(outcomes)
    covariates = as_covariates(covariates)
    roles = {
        "weights": weights,
        "cluster": cluster,
        "propensity": propensity,
        "instrument": instrument,
    }
    refuse_double_roles(outcomes, treatment, covariates, **roles)
    # The fit keeps the table, and later edits to the user's own must not reach it.
    study = resolved(outcomes, as_table(data).copy(), treatment, covariates, roles)
    data, outcomes = study.data, study.outcomes
    control, seed = checked_control(control, [each.name for each in outcomes]), checked_seed(seed)
    sample = read_sample(data, study.readers, treatment, covariates, treated, **roles)
    if model != "default":
        sample.treatment.require(f'model="{model}"', [TWO_ARMS])
    outcomes = tuple(outcome.labelled(data) for outcome in outcomes)
    with reporting(progress, "Fitting") as report:
        fit = Fit.train(sample, outcomes, model, control, seed, report, data, client)
    for note in caveats(fit):
        warn(note, OverlapWarning)
    if weakness := weakness_note(fit):
        warn(weakness)
    return fit
