"""The learner of a fit: it cross-fits the outcomes' tasks and the nuisance tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol

import numpy as np

from ..core.arrays import Array, own_arm, some_rows
from ..core.control import Control, thread_count
from ..core.garbage import release_memory
from ..core.progress import Report, between
from ..core.threads import in_threads
from ..features.basis import Basis
from ..features.modifiers import ModifierTerms
from ..inference.estimates import effective_rows
from .blend import Blend
from .effect_model import EffectModel, Loss
from .ensemble import Effects, Ensemble
from .network.plans import Plan, Run, Schedule
from .network.stack import Stack, take, train_stacks
from .presets import BATCH, PRESETS
from .recipes import (
    DEEP_RECIPES,
    DOUBTFUL_SIGNAL,
    NUISANCE_RECIPES,
    STRONG_SIGNAL,
    Recipe,
    outcome_recipes,
)
from .regression import MOST_ROWS, Candidates, held_out
from .tasks import Prediction, Task
from .trees import Boosting


@dataclass(frozen=True)
class Learned:
    """The models of the outcomes, and for every task its held-out prediction and its candidates.

    `own_links` has each outcome's link as `cate` gives it for the rows of the fit.
    """

    ensemble: Ensemble
    held_out: Sequence[Prediction]
    candidates: Sequence[Candidates]
    own_links: Sequence[Array] = ()


@dataclass(frozen=True)
class _Blended:
    """An ensemble, and its folds' candidate `effects` for the `rows` that its small models see.

    `members` are the tasks' predictions by each fold, along a first axis. A large table has one
    member, in which each row has the models that never saw it.
    """

    ensemble: Ensemble
    rows: Array
    effects: list[Array]
    members: list[Prediction]


class Learner(Protocol):
    """Anything that predicts each row from the folds that it is not in."""

    def cross_fit(
        self,
        outcomes: Sequence[Task],
        nuisances: Sequence[Task],
        rng: np.random.Generator,
        report: Report,
    ) -> Learned:
        """Learn both kinds of task. The results list the outcomes first."""


@dataclass(frozen=True)
class NetworkLearner:
    """Stacks of networks with trees, each beside a GLM.

    The nuisance tasks train in a stack of their own, since sharing a trunk with the outcomes
    makes both worse.

    Attributes
    ----------
    inputs
        Those of `model`, and those of the default model, by name.
    known_log_odds
        Of the treatment's modified codes. Without them, those are the first nuisance tasks.
    """

    model: str
    inputs: dict[str, dict[str, Array]]
    basis: Basis
    control: Control
    loss_weights: Array
    known_log_odds: Array | None = None

    def cross_fit(
        self,
        outcomes: Sequence[Task],
        nuisances: Sequence[Task],
        rng: np.random.Generator,
        report: Report,
    ) -> Learned:
        """Train every model, and longer if an outcome's signal is strong."""
        control, plan = self.control, self._outcome_plan(outcomes)
        plans = [plan, self._plan(nuisances, NUISANCE_RECIPES)] if nuisances else [plan]
        stack, *others = train_stacks(plans, control, rng, between(report, 0, 0.5))
        release_memory(rows := len(outcomes[0].folds))
        binned: dict[bytes, Boosting] = {}
        blended = self._blended(stack, plan, binned)
        if self.model == "default" and not control.steps:
            blended = self._trained_on(blended, plan, binned, rng, between(report, 0.5, 0.7))
        groups = [blended, *(self._blended(each, plans[1], binned) for each in others)]
        binned.clear()
        release_memory(rows)
        report(0.7)
        learned, *further = self._against_regression(groups, plans)
        for each in groups:
            each.members.clear()
        release_memory(rows)
        report(0.85)
        if self.model == "default":
            links = self.known_log_odds
            if links is None and further:
                assignment = further[0].candidates[: outcomes[0].coding.modified]
                links = np.column_stack([each.link[:, 0] for each in assignment])
            learned = self._with_effects(learned, blended, plan, np.asarray(links))
        else:
            learned = replace(
                learned, own_links=list(map(_aligned, outcomes, learned.held_out, strict=True))
            )
        predictions = [own for each in (learned, *further) for own in each.held_out]
        candidates = [own for each in (learned, *further) for own in each.candidates]
        return replace(learned, held_out=predictions, candidates=candidates)

    def _trained_on(
        self,
        blended: _Blended,
        plan: Plan,
        binned: dict[bytes, Boosting],
        rng: np.random.Generator,
        report: Report,
    ) -> _Blended:
        """Train longer where the signal is strong, or a brisk training may have hidden that."""

        def signal(each: _Blended) -> float:
            return max(map(_signal, plan.tasks, each.members, strict=True))

        def trained(runs: Sequence[Run], report: Report) -> Stack:
            return train_stacks([replace(plan, runs=runs)], self.control, rng, report)[0]

        full = self._outcome_plan(plan.tasks, thorough=True).runs
        brisk = len(plan.runs[0].schedule.learning_rates) < len(full[0].schedule.learning_rates)
        if brisk and DOUBTFUL_SIGNAL < signal(blended) <= STRONG_SIGNAL:
            blended = self._blended(trained(full, between(report, 0, 0.3)), plan, binned)
        if signal(blended) <= STRONG_SIGNAL:
            return blended
        deep = self._plan(plan.tasks, DEEP_RECIPES, thorough=True).runs
        stack = blended.ensemble.stack.extended(trained(deep, between(report, 0.3, 1)))
        return self._blended(stack, plan, binned)

    def _plan(
        self, tasks: Sequence[Task], recipes: Sequence[Recipe], thorough: bool = False
    ) -> Plan:
        rows = _effective_rows(tasks)
        runs = [recipe.run(rows, self.control, thorough or self._histories) for recipe in recipes]
        codes = tasks[0].coding.centred(tasks[0].assigned, tasks[0].weights)
        if not any(task.given_treatment for task in tasks):  # Their effects would be idle.
            codes = codes[:, :1]
        folds = np.arange(self.control.folds)
        return Plan(
            "default", self.inputs["default"], tasks, codes, folds, np.ones(len(tasks)), runs
        )

    def _outcome_plan(self, tasks: Sequence[Task], thorough: bool = False) -> Plan:
        recipes = outcome_recipes(_effective_rows(tasks), self._histories)
        plan = replace(self._plan(tasks, recipes, thorough), loss_weights=self.loss_weights)
        if self.model == "default":
            return plan
        preset, control = PRESETS[self.model], self.control
        # Each member skips its own fold's rows, and still sees the published batch size.
        batch = round(BATCH * control.folds / (control.folds - 1))
        schedule = Schedule.constant(control.epochs or preset.epochs, len(tasks[0].folds), batch)
        codes = tasks[0].coding.values
        published = {"architecture": preset.architecture, "inputs": self.inputs[self.model]}
        return replace(plan, codes=codes, runs=[Run(schedule)], **published)  # type: ignore[arg-type]

    @property
    def _histories(self) -> bool:
        return any(name.startswith("history") for name in self.inputs["default"])

    @property
    def _threads(self) -> int:
        return thread_count(self.control)

    def _each(self, function: Callable[[int], Any], tasks: Sequence[Task]) -> list:
        return in_threads(function, range(len(tasks)), self._threads)

    def _held_out(self, ensemble: Ensemble, plan: Plan) -> list[Prediction]:
        return ensemble.held_out(plan.inputs, plan.tasks[0].folds, self._threads)

    def _blended(self, stack: Stack, plan: Plan, binned: dict[bytes, Boosting]) -> _Blended:
        """Choose the blends and grow any trees. Tasks with the same rows share what is `binned`."""
        folds, effective = plan.tasks[0].folds, _effective_rows(plan.tasks)
        inputs = take(plan.inputs, rows := some_rows(len(folds), MOST_ROWS))
        outputs = stack.predict(inputs, self._threads)

        def learn(k: int) -> Blend:
            known = np.flatnonzero(plan.tasks[k].observed.present[rows])
            task, links = plan.tasks[k].take(rows[known]), outputs[k][0][:, :, known]
            blend = Blend.of_networks(task, links, stack.codes[..., k])
            if stack.architecture != "default" or not self.control.trees:
                return blend
            inflation = plan.tasks[k].observed.present.sum() / effective[k]
            columns = inputs["linear"][known]

            def boosting(fold: int) -> Boosting:
                training = task.folds != fold
                if (key := known[training].tobytes()) not in binned:
                    binned[key] = Boosting(columns[training], self.control.trees)
                return binned[key]

            return blend.with_trees(task, links, columns, boosting, inflation, self._threads)

        ensemble = Ensemble(stack, tuple(map(learn, range(len(plan.tasks)))))
        members, effects = [], []
        for by_fold, candidates in ensemble.blended(outputs, inputs):
            members.append(by_fold)
            effects.append(candidates[..., : plan.tasks[0].coding.modified].copy())
        outputs.clear()
        if len(rows) < len(folds):
            members = [each.take([0]) for each in self._held_out(ensemble, plan)]
        return _Blended(ensemble, rows, effects, members)

    def _against_regression(
        self, groups: Sequence[_Blended], plans: Sequence[Plan]
    ) -> list[Learned]:
        """Set a GLM beside the networks of each plan's tasks."""

        def compare(job: tuple[int, int]) -> tuple[Blend, Prediction, Candidates]:
            number, k = job
            ensemble, members = groups[number].ensemble, groups[number].members[k]
            task, folds = plans[number].tasks[k], plans[number].tasks[k].folds
            candidates, model, shares = Candidates.compare(task, self.basis, members.link)
            own = Prediction.merged(lambda parts: held_out(parts[0], folds), [members])
            if ensemble.stack.architecture != "default":  # A published network predicts alone.
                return ensemble.blends[k], own, candidates
            plain = model.fitted(self.basis, folds)
            own = replace(own, link=plain + shares[folds, None] * (own.link - plain))
            return replace(ensemble.blends[k], regression=model, shares=shares), own, candidates

        jobs = [(number, k) for number, plan in enumerate(plans) for k in range(len(plan.tasks))]
        compared, results = iter(in_threads(compare, jobs, self._threads)), []
        for group, plan in zip(groups, plans, strict=True):
            blends, predictions, candidates = zip(*islice(compared, len(plan.tasks)), strict=True)
            results.append(Learned(replace(group.ensemble, blends=blends), predictions, candidates))
        return results

    def _with_effects(
        self, learned: Learned, blended: _Blended, plan: Plan, assignment: Array
    ) -> Learned:
        """Fit the effect models, given the treatment's links, and predict the rows again."""
        rows, terms = blended.rows, ModifierTerms.of(self.basis, self.control.ramps)
        design, assignment = terms.matrix(take(plan.inputs, rows)), assignment[rows]
        coding = plan.tasks[0].coding

        def learn(k: int) -> tuple[EffectModel, Array]:
            task, link = plan.tasks[k].take(rows), learned.held_out[k].link[rows]
            effects = learned.ensemble.blends[k].effects_in(link)[:, : coding.modified]
            codes = coding.residuals(assignment, task.assigned)
            loss = Loss.around(task, own_arm(link, task.assigned), effects, codes)
            return EffectModel.learn(loss, blended.effects[k], terms, design)

        models, own_parts = zip(*self._each(learn, plan.tasks), strict=True)
        ridge = np.diag(np.append(1e-6, np.ones(design.shape[1] - 1)))
        propensity = np.linalg.solve(design.T @ design + ridge, design.T @ assignment)
        ensemble = replace(learned.ensemble, effects=Effects(terms, coding, propensity, models))
        both = self._held_out(ensemble, plan)
        for each, own in zip(both, own_parts, strict=True):
            each.link[1, rows] -= coding.link_of(own, coding.expected(assignment))
        own_links = [each.link[1] for each in both]
        return Learned(ensemble, [each.take(0) for each in both], learned.candidates, own_links)


def _aligned(task: Task, prediction: Prediction) -> Array:
    """Give every fold one mean effect, since a fold's is low just when its own data say high."""
    effect, folds = np.diff(prediction.link)[:, 0], task.folds
    excess = (np.bincount(folds, effect) / np.bincount(folds))[folds] - effect.mean()
    return prediction.link - np.outer(excess, np.arange(2) - task.assigned.mean())


def _effective_rows(tasks: Sequence[Task]) -> Array:
    return np.array([effective_rows(t.labels.value, t.weights, t.clusters) for t in tasks])


def _signal(task: Task, members: Prediction) -> float:
    known, link = task.observed.present, own_arm(held_out(members.link, task.folds), task.assigned)
    return task.take(known).signal_to_noise(link[known])
