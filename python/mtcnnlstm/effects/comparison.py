"""The comparison of arms in every cell of a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, require_choice, warn
from ..crossfit.state import CrossFit
from ..inference import anderson_rubin
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table, tests
from ..inference.rubin import rubin
from .answer import Answer, ComplierAnswer
from .groups import Groups
from .options import Horizons, Names, measures
from .question import Question

CONTRASTS = ("difference", "ratio")
# Standard errors by which the mean of an outcome that can be negative must exceed zero.
_CLEARLY = 3


@dataclass(frozen=True)
class Comparison:
    """The effects that can be estimated, in the order of a table whose `cells` label them.

    Attributes
    ----------
    kept, weights : (effects,), (effects, arms)
        The number of each among the question's cells, and its contrast of the arms there.
    ratio, hazard : (effects,)
        Whether the estimate is the logarithm of a ratio, and whether of cumulative hazards.
    """

    question: Question
    answer: Answer
    cells: pd.DataFrame
    kept: Array
    weights: Array
    ratio: Array
    hazard: Array
    estimates: Estimates

    @classmethod
    def of(
        cls,
        fit: CrossFit,
        question: Question,
        contrast: str = "difference",
        pairs: str = "reference",
    ) -> Comparison:
        """Compare the arms, and leave out with a warning any ratio that has no meaning."""
        require_choice("contrast", contrast, CONTRASTS)
        contrasts, measures = question.treatment(fit).contrasts(pairs), question.cell_measures
        cells, cell = (
            question.cells(contrasts.labels, "difference"),
            np.arange(len(measures)).repeat(len(contrasts)),
        )
        estimands = [measures[each].estimand for each in cell]
        hazard = np.array([each.compares_hazards for each in estimands])
        ratio, weights = (
            hazard | (contrast == "ratio"),
            np.tile(contrasts.weights, (len(measures), 1)),
        )
        if fit.sample.coding.ordered:
            if ratio.any():
                raise InputError(
                    "The effect of a dose is a slope, which has no ratio. dose_response() gives "
                    "the means at any doses."
                )
            cells["contrast"], weights = "slope", np.ones((len(cell), 1))
        elif ratio.any():
            cells["contrast"] = np.where(ratio, "ratio", "difference")
        answer = compared_means(fit, question)
        arms, shape = answer.for_contrasts, answer.rows.shape
        negative = [(fit.sample.observed[fit.position(n)].value < 0).any() for n in cells.outcome]
        floor = _CLEARLY * arms.error.reshape(shape)[cell] * np.array(negative)[:, None]
        defined = _defined(arms.value.reshape(shape)[cell] - floor, weights, ratio, hazard)
        needs_events = np.array([not each.survives_without_events for each in estimands])
        defined &= ~(
            ratio & ((answer.events[cell] == 0) & (weights != 0)).any(axis=1) & needs_events
        )
        if not defined.all():
            _report(cells[~defined], question, bool(defined.any()))
        kept, scales = cell[defined], (weights[defined], ratio[defined], hazard[defined])
        value, derivative = _contrasted(arms.value.reshape(shape)[kept], *scales)
        jacobian = np.zeros((len(kept), *shape))
        jacobian[np.arange(len(kept)), kept] = derivative
        estimates = arms.mapped(value, jacobian.reshape(len(kept), -1), fit.sample.separate_arms)
        return cls(
            question, answer, cells[defined].reset_index(drop=True), kept, *scales, estimates
        )

    @staticmethod
    def pooled(fit: CrossFit, question: Question, parts: Sequence[Comparison]) -> Comparison:
        """Pool the imputations' comparisons by Rubin's rules, with ratios on the log scale."""
        if not fit.imputed:
            return parts[0]
        if not all(each.cells.equals(parts[0].cells) for each in parts):
            raise InputError(
                "A ratio has no meaning in some of the imputations, for want of events. Ask for a "
                "difference, or choose the `outcomes`."
            )
        return replace(
            parts[0],
            question=question,
            answer=Answer.pooled([each.answer for each in parts]),
            estimates=rubin([each.estimates for each in parts], residual_df(fit.imputations[0])),
        )

    @property
    def largest(self) -> Array:
        """The greatest size that each estimate can have."""
        spans = np.array([each.high - each.low for each in self.answer.supports])
        return np.where(self.ratio, np.inf, spans[self.kept])

    def counts(self, by_arm: Array) -> Array:
        """Add up a count of shape (cells, arms) over the arms that each effect compares."""
        return np.sum(by_arm[self.kept] * (self.weights != 0), axis=1)

    def values(self, arm_means: Array) -> Array | None:
        """Compare other arm means in the same way, or return None if that cannot be done."""
        means = arm_means.reshape(self.answer.rows.shape)[self.kept]
        scales = self.weights, self.ratio, self.hazard
        return _contrasted(means, *scales)[0] if _defined(means, *scales).all() else None

    def table(self, level: float, simultaneous: bool) -> pd.DataFrame:
        """Tabulate the estimates. Those for compliers have Anderson-Rubin intervals and tests."""
        estimates, answer, largest = self.estimates, self.answer, self.largest
        table = interval_table(
            estimates, level, simultaneous=simultaneous, logged=self.ratio, largest=largest
        )
        if not isinstance(answer, ComplierAnswer):
            return table
        cells = list(map(answer.cell, self.kept))
        tested = replace(
            estimates, value=estimates.error * list(map(anderson_rubin.statistic, cells))
        )
        table["p_value"], critical = tests(tested, level, simultaneous)
        for row, means in enumerate(cells):
            scale = partial(_on_scale, ratio=self.ratio[row], hazard=self.hazard[row])
            limits = anderson_rubin.contrast_limits(means, critical[row], scale)
            limits = np.exp(limits) if self.ratio[row] else limits.clip(-largest[row], largest[row])
            table.loc[row, ["conf_low", "conf_high"]] = limits
        return table


def compare(
    fit: CrossFit,
    target: str,
    contrast: str,
    estimand: Names,
    horizon: Horizons,
    outcomes: Names,
    by: str | Groups | None,
    data: pd.DataFrame | None,
    sample: bool = False,
    pairs: str = "reference",
    errors: Callable[[CrossFit, Comparison], Estimates] | None = None,
) -> Comparison:
    """Compare the arms as the options of `ate` ask. `errors` gives another covariance."""
    asked = measures(fit, outcomes, estimand, horizon, hazards=True)
    question, parts = Question.ask(fit, asked, target, by, data, sample), []
    for each, own in question.by_imputation(fit):
        part = Comparison.of(each, own, contrast, pairs)
        parts.append(replace(part, estimates=errors(each, part)) if errors else part)
    return Comparison.pooled(fit, question, parts)


def residual_df(fit: CrossFit) -> float:
    """Return the fewest degrees of freedom among the default effects, since mice takes only one."""

    def fewest() -> float:
        return float(Comparison.of(fit, Question.ask(fit, measures(fit))).estimates.df.min())

    return fit.kept("residual df", fewest)


def compared_means(fit: CrossFit, question: Question) -> Answer:
    """Estimate the arm means, or for a dose their slopes."""
    answer = question.answer(fit)
    return answer.slopes(fit.sample, question.sample) if fit.sample.coding.ordered else answer


def _defined(means: Array, weights: Array, ratio: Array, hazard: Array) -> Array:
    means = np.where(weights, means, 0.5)
    positive, below_one = (means > 0).all(axis=1), (means < 1).all(axis=1)
    return np.isfinite(means).all(axis=1) & (positive | ~ratio) & (below_one | ~hazard)


def _report(cells: pd.DataFrame, question: Question, others: bool) -> None:
    where = ""
    if question.groups:
        where = (
            f" where '{question.groups.name}' is {listing(cells[question.groups.name].unique())}"
        )
    fault = (
        "A ratio needs events in both arms, or means that are clearly above zero. "
        f"That fails for {listing(cells['outcome'].unique())}{where}"
    )
    if not others:
        raise InputError(f"{fault}. Ask for a difference.")
    warn(f"{fault}, which is left out. Ask for a difference there, or choose the `outcomes`.")


def _contrasted(means: Array, weights: Array, ratio: Array, hazard: Array) -> tuple[Array, Array]:
    """Return the contrasts of means of shape (effects, arms), and their derivatives."""
    means, ratio, hazard = np.where(weights, means, 0.5), ratio[:, None], hazard[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        derivative = np.select([hazard, ratio], [1 / (means * np.log(means)), 1 / means], 1)
        return np.sum(weights * _on_scale(means, ratio, hazard), axis=1), weights * derivative


def _on_scale(means: Array, ratio: Array, hazard: Array) -> Array:
    """Take logarithms for a `ratio`; where `hazard`, of the cumulative hazards."""
    logs = np.log(np.maximum(means, 0))
    return np.select([hazard, ratio], [np.log(np.maximum(-logs, 0)), logs], means)
