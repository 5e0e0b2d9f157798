"""One split into folds: train every model, and predict each row from those that never saw it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..control import Control
from ..inputs.sample import Sample
from ..outcomes import Observed, Outcome, Prediction
from .blending import Task
from .design import Design, assemble_design, design_outcomes
from .ensemble import Ensemble
from .folds import assign_folds, effective_rows
from .plans import Level, Plan, Schedule
from .presets import BATCH, PRESETS
from .recipes import DESIGN_RECIPES, OUTCOME_RECIPES, Recipe
from .stack import train_stacks


@dataclass(frozen=True)
class Split:
    """The folds, the outcome models, and the held-out predictions of all models."""

    folds: Array
    ensemble: Ensemble
    held_out: tuple[Prediction, ...]
    design: Design


def cross_fit(
    sample: Sample,
    outcomes: Sequence[Outcome],
    model: str,
    inputs: dict[str, dict[str, Array]],
    control: Control,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Split:
    """Cross-fit one split. `inputs` holds those of `model` and those of the default model."""
    folds = assign_folds(sample, control.folds, rng)
    design = design_outcomes(outcomes, sample)
    groups = [list(zip(outcomes, sample.observed, strict=True)), list(design.values())]
    groups = [group for group in groups if group]
    plans, inflations = zip(
        *(
            _default_plan(group, recipes, sample, inputs["default"], folds, control)
            for group, recipes in zip(groups, (OUTCOME_RECIPES, DESIGN_RECIPES), strict=False)
        ),
        strict=True,
    )
    weights = np.array([(control.loss_weights or {}).get(item.name, 1) for item in outcomes])
    first = replace(plans[0], loss_weights=weights)
    if model != "default":
        first = _preset_plan(first, model, inputs[model], control)
    plans = (first, *plans[1:])
    ensembles, held_out = [], []
    stacks = train_stacks(plans, control, rng, report)
    for stack, plan, group, inflation in zip(stacks, plans, groups, inflations, strict=True):
        tasks = [Task(*pair, sample.treated, sample.weights, folds) for pair in group]
        ensembles.append(Ensemble.learn(stack, plan.inputs, tasks, inflation, control))
        held_out += ensembles[-1].held_out(plan.inputs, folds)
    modelled = dict(zip(design, held_out[len(outcomes) :], strict=True))
    predictions = tuple(held_out[: len(outcomes)])
    return Split(folds, ensembles[0], predictions, assemble_design(modelled, sample))


def _default_plan(
    group: Sequence[tuple[Outcome, Observed]],
    recipes: Sequence[Recipe],
    sample: Sample,
    inputs: dict[str, Array],
    folds: Array,
    control: Control,
) -> tuple[Plan, Array]:
    """Return the plan, and for each task how many rows are worth one independent row."""
    targets = [outcome.target(observed) for outcome, observed in group]
    rows = np.array([effective_rows(t.value, sample.weights, sample.clusters) for t in targets])
    plan = Plan(
        "default",
        inputs,
        targets,
        sample.treated,
        float(np.average(sample.treated, weights=sample.weights)),
        sample.weights,
        folds,
        np.arange(control.folds),
        np.ones(len(targets)),
        [recipe.level(rows, control) for recipe in recipes],
    )
    return plan, np.array([observed.present.sum() for _, observed in group]) / rows


def _preset_plan(plan: Plan, model: str, inputs: dict[str, Array], control: Control) -> Plan:
    preset = PRESETS[model]
    # Each member skips its own fold's rows, and still sees the published batch size.
    batch = round(BATCH * control.folds / (control.folds - 1))
    schedule = Schedule.constant(control.epochs or preset.epochs, len(plan.treated), batch)
    return replace(
        plan, architecture=preset.architecture, inputs=inputs, centre=0.0, levels=[Level(schedule)]
    )
