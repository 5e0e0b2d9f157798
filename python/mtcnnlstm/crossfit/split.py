"""One split into folds: train every model, and predict each row from those that never saw it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..control import Control
from ..inputs.sample import Sample
from ..outcomes import Outcome, Prediction
from ..tune import T
from .design import Design, assemble_design, design_tasks
from .ensemble import Ensemble, Task
from .folds import assign_folds, effective_rows
from .plans import Plan, Schedule, default_schedule
from .presets import BATCH, PRESETS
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
    tasks = list(zip(outcomes, sample.observed, strict=True))
    design = design_tasks(outcomes, sample)

    def default_plan(tasks: Sequence[Task], levels: Sequence[float], share: float) -> Plan:
        targets = [outcome.target(observed) for outcome, observed in tasks]
        rows = np.array([effective_rows(t.value, sample.weights, sample.clusters) for t in targets])
        return Plan(
            "default",
            inputs["default"],
            targets,
            sample.treated,
            float(np.average(sample.treated, weights=sample.weights)),
            sample.weights,
            folds,
            np.arange(control.folds),
            np.ones(len(tasks)),
            control.penalty * np.outer(levels, 1 / np.sqrt(rows)),
            default_schedule(rows.max(), control, share),
        )

    loss_weights = np.array([(control.loss_weights or {}).get(item.name, 1) for item in outcomes])
    plans = [replace(default_plan(tasks, T["levels"], 1), loss_weights=loss_weights)]
    if model != "default":
        preset = PRESETS[model]
        # Each member skips its own fold's rows, and still sees the published batch size.
        batch = round(BATCH * control.folds / (control.folds - 1))
        plans[0] = replace(
            plans[0],
            architecture=preset.architecture,
            inputs=inputs[model],
            centre=0.0,
            penalties=np.zeros((1, len(tasks))),
            schedule=Schedule.constant(control.epochs or preset.epochs, len(sample), batch),
        )
    if design:
        plans.append(default_plan(list(design.values()), T["dlevels"], T["dsteps"]))
    stacks = train_stacks(plans, control, rng, report)
    ensemble, held_out = Ensemble.combine(stacks[0], inputs[model], tasks, sample, folds)
    modelled: list[Prediction] = []
    if design:
        _, modelled = Ensemble.combine(
            stacks[1], inputs["default"], list(design.values()), sample, folds
        )
    return Split(folds, ensemble, tuple(held_out), assemble_design(design, modelled, sample, folds))
