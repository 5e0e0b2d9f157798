"""TARNet as an estimator: cross-fitted, with its weight decay chosen on held-out likelihood."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, chunks
from ..crossfit.folds import assign_folds
from ..crossfit.plans import Level, Plan, Schedule
from ..crossfit.stack import Stack, train_stacks
from ..inputs.sample import Sample
from ..outcomes import Observed, Outcome, Prediction
from .problem import Estimates, Problem, plug_in

# Each is divided by the number of rows.
DECAYS = (2.0, 8.0, 32.0)
_STEPS, _BATCH, _RATE, _CHUNK = 400, 128, 0.01, 2048


def tarnet(problem: Problem) -> Estimates:
    """Average each row's effect as predicted by a network that never saw it."""
    sample, control = problem.sample, problem.control
    rng = np.random.default_rng(problem.seed)
    folds = assign_folds(sample, control.folds, rng)
    tasks = list(zip(problem.outcomes, sample.observed, strict=True))
    values = np.clip(problem.columns(), -5, 5).astype(np.float32)
    steps = control.steps or round(_STEPS * max(len(sample) / 2000, 1) ** 0.5)
    rates = _RATE * (1 + np.cos(np.pi * np.arange(steps) / steps)) / 2
    schedule = Schedule(rates, _BATCH, 0.999, 1e-7, whole=True)
    plan = Plan(
        "tarnet",
        {"values": values},
        [outcome.target(observed.counted(sample.weights)) for outcome, observed in tasks],
        sample.treated,
        0.0,
        sample.weights,
        folds,
        np.arange(control.folds),
        np.array(control.loss_weights_of(each.name for each in problem.outcomes)),
        [Level(schedule, decay / len(sample)) for decay in DECAYS],
    )
    (stack,) = train_stacks([plan], control, rng, lambda share: None)
    found = {}
    for (outcome, observed), levels in zip(tasks, _held_out(stack, values, folds), strict=True):
        outcome, best = _likeliest(outcome, observed, sample, levels)
        for scale, arms in (("response", outcome.mean(best)), ("link", best.link)):
            found[outcome.name, scale] = plug_in(np.diff(arms)[:, 0], sample.weights)
    return found


def _held_out(stack: Stack, values: Array, folds: Array) -> list[list[Prediction]]:
    """Return each task's predictions at each level of decay."""
    parts = []
    for rows in chunks(len(folds), _CHUNK):
        own = (slice(None), folds[rows], np.arange(len(folds[rows])))
        outputs = stack.predict({"values": values[rows]})
        parts.append(
            [Prediction(link[own], None if zero is None else zero[own]) for link, zero in outputs]
        )
    found = []
    for loss, task in zip(stack.losses, zip(*parts, strict=True), strict=True):
        joined = Prediction.merged(np.hstack, task)
        if loss == "cox":  # Each fold's predictor has an origin of its own.
            for fold in np.unique(folds):
                members = joined.link[:, folds == fold]
                joined.link[:, folds == fold] -= members.mean(axis=(1, 2), keepdims=True)
        found.append([joined.take(np.array(level)) for level in range(len(DECAYS))])
    return found


def _likeliest(
    outcome: Outcome, observed: Observed, sample: Sample, levels: list[Prediction]
) -> tuple[Outcome, Prediction]:
    known = observed.present

    def likelihood(candidate: tuple[Outcome, Prediction]) -> float:
        fitted, prediction = candidate
        measured = fitted.metrics(
            observed.take(known),
            sample.treated[known],
            prediction.take(known),
            sample.weights[known],
        )
        return measured["log_likelihood"]

    candidates = [(outcome.calibrate(observed, sample, level), level) for level in levels]
    return max(candidates, key=likelihood)
