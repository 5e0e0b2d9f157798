"""The papers' training: one network, one split, no cross-fitting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, own_arm
from ..core.control import Control, checked_control, checked_seed
from ..core.errors import InputError, require_choice, rows, warn
from ..core.progress import Progress, Report, reporting
from ..crossfit.models import row_parts
from ..data.tables import Table, as_table
from ..data.trajectory import Trajectory
from ..features.published import PublishedFeatures
from ..learners.ensemble import Ensemble
from ..learners.likelihoods import Gaussian, Likelihood
from ..learners.network.plans import Plan, Run, Schedule
from ..learners.network.stack import Stack, train_stacks
from ..learners.presets import BATCH, PRESETS
from ..learners.tasks import Prediction
from ..outcomes import Count, Outcome, Survival
from ..outcomes.roles import as_covariates, as_outcomes, double_role, plain_treatment
from ..study.sample import FEWEST_IN_ARM, Sample, read_sample
from .single import PublishedFit

_TRAINING_SHARE = {"functional": 1.0, "copula": 0.7, "plain": 0.7}
_FAMILY = {"functional": "zip", "copula": "poisson", "plain": "poisson"}


def fit_published(
    data: Table,
    outcomes: Outcome | Iterable[Outcome],
    treatment: str,
    covariates: str | Trajectory | Iterable[str | Trajectory],
    *,
    model: str,
    train: float | ArrayLike | None = None,
    treated: object = None,
    seed: int | None = None,
    control: Control | None = None,
    progress: Progress = True,
) -> PublishedFit:
    """Train one published network on one split, as its paper does.

    The fit gives `predict`, `cate`, `metrics` and `cate_summary`. For an average effect with a
    valid interval, use `fit_mtcnnlstm` with the same `model`. A design in which a column has two
    roles, as in both papers' COMPAS analyses, is accepted here with a warning.

    Parameters
    ----------
    data, outcomes, treatment, covariates, treated, seed, progress
        As in `fit_mtcnnlstm`. The order of the covariates matters to "functional". A count with
        no family has the paper's main one: "zip" for "functional", and otherwise "poisson".
    model
        "functional", "copula" or "plain".
    train
        The share of rows to train on, drawn at random, or true or false for each row. By default
        as published: all rows for "functional", and otherwise 70%.
    control
        Its `epochs`, `loss_weights` and `threads` apply.

    Examples
    --------
    >>> single = fit_published(study.data, study.outcomes, "z", study.covariates, model="copula")
    >>> single.cate_summary()["n"].tolist()
    [150, 150, 150]
    """

    require_choice("model", model, PRESETS)
    outcomes, covariates = as_outcomes(outcomes), as_covariates(covariates)
    control, seed = checked_control(control, [each.name for each in outcomes]), checked_seed(seed)
    data = as_table(data).copy()
    whole = read_sample(
        data, outcomes, plain_treatment(treatment, "fit_published()"), covariates, treated
    )
    splitting, learning = np.random.default_rng(seed).spawn(2)
    training = _training_rows(_TRAINING_SHARE[model] if train is None else train, whole, splitting)
    sample = whole.take(training)
    prepared = [
        _prepared(outcome.labelled(data), observed, sample, model)
        for outcome, observed in zip(outcomes, sample.observed, strict=True)
    ]
    if circular := double_role(outcomes, treatment, covariates):
        warn(
            f"{circular} The design is circular, so the predicted effects have no causal meaning. "
            "Use it only to reproduce a published analysis."
        )
    features = PublishedFeatures.learn(sample.covariates, PRESETS[model].inputs)
    with reporting(progress, "Fitting") as report:
        inputs = features.transform(sample.covariates)
        stack = _trained(model, inputs, prepared, sample, control, learning, report)
    fit = PublishedFit(
        model=model,
        outcomes=tuple(prepared),
        calibrations=({},) * len(prepared),
        features=features,
        ensembles=(Ensemble.alone(stack, np.zeros(len(prepared))),),
        control=control,
        seed=seed,
        training=training,
        circular=circular,
        **row_parts(whole, data),
    )
    parts = zip(prepared, sample.observed, fit.predictions(sample.covariates), strict=True)
    calibrations, offsets = zip(*(_calibrated(*part, sample) for part in parts), strict=True)
    return replace(fit, calibrations=calibrations, ensembles=(Ensemble.alone(stack, offsets),))


def _training_rows(train: float | ArrayLike, sample: Sample, rng: np.random.Generator) -> Array:
    count = len(sample)
    if isinstance(train, Real) and 0 < float(train) <= 1:
        mask = rng.permutation(count) < int(float(train) * count + 1e-9)
    else:
        given = pd.array(np.ravel(np.asarray(train)).tolist())
        if given.dtype != "boolean" or len(given) != count or given.isna().any():
            raise InputError(
                "`train` must be a share above 0 and at most 1, or true or false for each of the "
                f"{rows(count)}."
            )
        mask = given.to_numpy(dtype=bool)
    fewest = int(np.bincount(sample.assigned[mask], minlength=2).min())
    if fewest < FEWEST_IN_ARM:
        raise InputError(
            f"`train` leaves {rows(fewest)} in one arm of '{sample.treatment.name}', and a fit "
            f"needs {FEWEST_IN_ARM}. Train on more rows."
        )
    return mask


def _prepared(outcome: Outcome, observed: Any, sample: Sample, model: str) -> Outcome:
    if isinstance(outcome, Count):
        outcome = replace(outcome, family=outcome.family or _FAMILY[model])
    if not isinstance(outcome, Survival):
        return outcome.prepare(observed, sample)
    # The arms share a baseline hazard, so one of them may have no events.
    Outcome.prepare(outcome, observed, sample)
    if not observed.event[observed.present].any():
        raise InputError(f"Column '{outcome.event}' has no event in the training rows. Check it.")
    return outcome.until(outcome.horizon, observed, sample)


def _likelihood(outcome: Outcome) -> Likelihood:
    return Gaussian(standardise=False) if outcome.likelihood == Gaussian() else outcome.likelihood


def _trained(
    model: str,
    inputs: dict[str, Array],
    outcomes: Sequence[Outcome],
    sample: Sample,
    control: Control,
    rng: np.random.Generator,
    report: Report,
) -> Stack:
    preset = PRESETS[model]
    # One member, which holds out a fold that no row is in.
    pairs, folds = zip(outcomes, sample.observed, strict=True), np.zeros(len(sample), int)
    plan = Plan(
        architecture=preset.architecture,
        inputs=inputs,
        tasks=[sample.task(_likelihood(outcome), observed, folds) for outcome, observed in pairs],
        codes=sample.coding.values,
        excluded_folds=np.array([1]),
        loss_weights=np.array(control.loss_weights_of(outcome.name for outcome in outcomes)),
        runs=[Run(Schedule.constant(control.epochs or preset.epochs, len(sample), BATCH))],
    )
    return train_stacks([plan], control, rng, report)[0]


def _calibrated(
    outcome: Outcome, observed: Any, prediction: Prediction, sample: Sample
) -> tuple[dict[str, Any], float]:
    """Learn what the network does not predict, and the origin of its link."""
    if not outcome.likelihood.free_origin:
        return outcome.calibrate(observed, sample, prediction), 0.0
    link = own_arm(prediction.link, sample.assigned)
    offset = float(link[observed.present & (observed.event == 1)].mean())
    one_arm = replace(sample, assigned=np.zeros_like(sample.assigned))
    pooled = outcome.calibrate(observed, one_arm, Prediction(np.tile(link - offset, (2, 1)).T))
    return pooled | {"hazards": pooled["hazards"][[0, 0]]}, offset
