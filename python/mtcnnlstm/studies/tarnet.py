"""TARNet as an estimator: cross-fitted, with its weight decay chosen on held-out likelihood."""

from dataclasses import replace

import numpy as np

from ..crossfit.folds import assign_folds
from ..data.observed import Values
from ..learners.network.plans import Plan, Run, Schedule
from ..learners.network.stack import Stack, train_stacks
from ..learners.tasks import Prediction
from ..outcomes import Outcome
from ..study.sample import Sample
from .problem import MethodResults, Problem, plug_in

# Each is divided by the number of rows.
DECAYS = (2.0, 8.0, 32.0)
_STEPS, _BATCH, _LEARNING_RATE = 400, 128, 0.01


def tarnet(problem: Problem) -> MethodResults:
    """Average each row's effect as predicted by a network that never saw it."""
    sample, control = problem.sample, problem.control
    rng = np.random.default_rng(problem.seed)
    folds = assign_folds(sample, control.folds, rng)
    tasks = list(zip(problem.outcomes, sample.observed, strict=True))
    values = np.clip(problem.columns(), -5, 5).astype(np.float32)
    steps = control.steps or round(_STEPS * max(len(sample) / 2000, 1) ** 0.5)
    learning_rates = _LEARNING_RATE * (1 + np.cos(np.pi * np.arange(steps) / steps)) / 2
    schedule = Schedule(learning_rates, _BATCH, 0.999, 1e-7, full_batches=True)
    plan = Plan(
        "tarnet",
        {"values": values},
        [sample.task(outcome.likelihood, observed, folds) for outcome, observed in tasks],
        sample.coding.values,
        np.arange(control.folds),
        np.array(control.loss_weights_of(each.name for each in problem.outcomes)),
        [Run(schedule, decay / len(sample)) for decay in DECAYS],
    )
    (stack,) = train_stacks([plan], control, rng, lambda share: None)
    results = {}
    for (outcome, observed), runs in zip(tasks, _held_out(stack, plan), strict=True):
        best = _likeliest(outcome, observed, sample, runs)
        for scale, arms in (("response", outcome.mean(best)), ("link", best.link)):
            results[outcome.name, scale] = plug_in(np.diff(arms)[:, 0], sample.weights)
    return results


def _held_out(stack: Stack, plan: Plan) -> list[list[Prediction]]:
    """Return each task's predictions under each decay."""
    folds, predictions = plan.tasks[0].folds, []
    own = slice(None), folds, np.arange(len(folds))
    for task, (link, zero) in zip(plan.tasks, stack.predict(plan.inputs), strict=True):
        joined = Prediction(link[own], None if zero is None else zero[own])
        if task.likelihood.free_origin:  # Each fold's predictor has an origin of its own.
            for fold in np.unique(folds):
                members = joined.link[:, folds == fold]
                joined.link[:, folds == fold] -= members.mean(axis=(1, 2), keepdims=True)
        predictions.append([joined.take(np.array(run)) for run in range(len(DECAYS))])
    return predictions


def _likeliest(
    outcome: Outcome, observed: Values, sample: Sample, runs: list[Prediction]
) -> Prediction:
    known = observed.present

    def likelihood(prediction: Prediction) -> float:
        rows = observed.take(known), sample.assigned[known], prediction.take(known)
        measured = outcome.metrics(*rows, sample.weights[known])
        return measured.get("log_likelihood") or -measured["rmse"]

    calibrations = (outcome.calibrate(observed, sample, each) for each in runs)
    return max(
        map(lambda each, own: replace(each, calibration=own), runs, calibrations, strict=True),
        key=likelihood,
    )
