"""The main call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..core.control import Control, checked_control, checked_seed
from ..core.errors import InputError, OverlapWarning, require_choice, warn
from ..core.progress import Progress, part_of, reporting
from ..crossfit.imputations import common_outcomes, pooled_fit
from ..data.imputations import as_tables, refuse_stacked
from ..data.tables import Table
from ..data.trajectory import Trajectory
from ..effects.compliers import weakness_note
from ..effects.positivity import caveats
from ..learners.presets import MODELS
from ..outcomes import Outcome
from ..outcomes.resolving import resolved
from ..outcomes.roles import any_outcomes, as_covariates, as_outcomes, refuse_double_roles
from ..reports.methods import versions
from ..study.sample import read_sample
from ..treatments.arms import Arms
from ..treatments.base import TWO_ARMS
from ..treatments.dose import Dose
from .fit import Fit


def fit_mtcnnlstm(
    data: Table | Sequence[Table],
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
    labels: Mapping[str, str] | None = None,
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
        Missing covariates get the missing-indicator method, and outcomes may be missing at random.
        A list of tables is multiple imputation: each is fitted, and results are pooled by Rubin's
        rules.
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
    labels
        Words for columns in tables and figures, such as `{"age": "Age, years"}`.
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
    metadata, tables = _metadata(labels), as_tables(data)
    if cluster is None:
        refuse_stacked(tables[0])
    # The fit keeps the table, and later edits to the user's own must not reach it.
    studies = [resolved(outcomes, each.copy(), treatment, covariates, roles) for each in tables]
    tables, names = [each.data for each in studies], [each.name for each in studies[0].outcomes]
    control, seed = checked_control(control, names), checked_seed(seed)
    samples = [
        read_sample(each.data, each.readers, treatment, covariates, treated, **roles)
        for each in studies
    ]
    if model != "default":
        samples[0].treatment.require(f'model="{model}"', [TWO_ARMS])
    outcomes = tuple(each.labelled(tables[0]).with_unit(tables[0]) for each in studies[0].outcomes)
    if len(samples) > 1:
        outcomes = common_outcomes(outcomes, [each.outcomes for each in studies], samples)
    fits = []
    with reporting(progress, "Fitting") as report:
        for number, (sample, table) in enumerate(zip(samples, tables, strict=True)):
            part = part_of(report, number, len(samples))
            fits.append(Fit.train(sample, outcomes, model, control, seed, part, table, client))
            fits[-1].metadata.update(metadata, versions=versions())
    fit = pooled_fit(fits)
    for note in caveats(fit):
        warn(note, OverlapWarning)
    if weakness := weakness_note(fit):
        warn(weakness)
    return fit


def _metadata(labels: Mapping[str, str] | None) -> dict[str, Any]:
    if labels is None:
        return {}
    if not isinstance(labels, Mapping) or not all(
        isinstance(name, str) and isinstance(words, str | None) for name, words in labels.items()
    ):
        raise InputError("`labels` must map the names of columns to text.")
    return {"labels": {name: words for name, words in labels.items() if words}}
