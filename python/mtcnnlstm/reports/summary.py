"""The summary of a fit, laid out as a results section."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from ..checks.verdicts import checks
from ..crossfit.state import CrossFit
from ..effects.average import arm_means, ate
from ..effects.compliers import compliers, intention_to_treat
from ..effects.joint import joint_test
from ..effects.positivity import follow_up_notes
from ..inference.estimates import count_units
from ..treatments.base import DOSE, INSTRUMENT, SEVERAL_ARMS, TWO_ARMS
from ..treatments.labelled import Labelled
from ..treatments.two_arms import TwoArms
from .description import describe, incomplete_rows
from .numbers import rounded
from .results import SCOPE

_WIDTH = 80
_TIE = "\N{NO-BREAK SPACE}"
_EFFECTS = {
    TWO_ARMS: "Effects are treated minus control, averaged over all rows.",
    SEVERAL_ARMS: "Effects are each arm minus the reference, averaged over all rows.",
    DOSE: "Effects are least-squares slopes of the dose-response curves, over the study's doses.",
    INSTRUMENT: (
        "Effects are treated minus control among compliers, whose treatment follows the "
        "instrument, with Anderson-Rubin intervals."
    ),
}
MISSING_INDICATOR = (
    "The missing-indicator method fills a gap with the median or a level of its own, and flags it. "
    "That is valid in a randomised trial, and otherwise only if a value that is missing does not "
    "confound, as when treatment was chosen without it."
)
_INSTRUMENT = (
    "The effects are causal only if the instrument is as good as random given the covariates "
    "(independence), changes the outcomes through the treatment alone (exclusion), and moves "
    "nobody against the others (monotonicity). The treatment itself may be confounded. Censoring "
    "and missing outcomes may depend on uptake."
)


def as_text(body: str | pd.DataFrame) -> str:
    """Lay out a table for reading."""
    return (
        body if isinstance(body, str) else body.to_string(index=False, float_format="{:.4g}".format)
    )


def brief(effects: pd.DataFrame) -> pd.DataFrame:
    """Leave out of the default effects the columns that a description has said in words."""
    return effects.drop(columns=list(SCOPE), errors="ignore")


@dataclass(frozen=True, repr=False)
class Summary:
    """Titled sections, each some text or a table."""

    sections: list[tuple[str, str | pd.DataFrame]]

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{as_text(body)}" for title, body in self.sections)


def summary(fit: CrossFit, *, level: float = 0.95) -> Summary:
    """Say who was analysed, what was compared, what was found, and which checks failed.

    Examples
    --------
    >>> [title for title, _ in fit.summary().sections]
    ['Study', 'Method', 'Average effects', 'Results', 'Checks']
    """
    effects = ate(fit, level=level)
    return Summary(
        [
            ("Study", _wrapped(describe(fit), "  ")),
            ("Method", _wrapped([" ".join(_method(fit))])),
            ("Average effects", brief(effects)),
            ("Results", _wrapped(list(_results(fit, effects, level)), "  ")),
            ("Checks", _wrapped(_checks(fit), "  ")),
        ]
    )


def _wrapped(lines: list[str], indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    # A line never breaks inside a p-value.
    return "\n".join(map(wrapper.fill, lines)).replace(_TIE, " ")


def _method(fit: CrossFit) -> Iterator[str]:
    sample, control = fit.sample, fit.control
    yield (
        f"{_EFFECTS[fit.treatment.design]} They are doubly robust: a "
        f"regression or, if it predicts better in {control.folds} folds, the network, corrected "
        "by weights that balance the covariates."
    )
    if fit.imputed:
        yield (
            f"Results are pooled over {len(fit.imputed)} imputations by Rubin's rules, with "
            "Barnard-Rubin degrees of freedom. That assumes values missing at random, and an "
            "imputation model that holds the treatment and the outcomes."
        )
    elif len(fit.splits) > 1:
        yield f"Intervals include the spread between {len(fit.splits)} splits into folds."
    if not fit.imputed and np.isfinite(error := fit.monte_carlo_error):
        yield f"The Monte Carlo error is at most {max(error, 0.01):.2f} of a standard error."
    if sample.clusters is not None:
        yield f"Errors allow for {count_units(sample.weights > 0, sample.clusters):,} clusters."
    if not all(observed.present.all() for observed in sample.observed):
        yield "Missing outcomes are corrected for by weighting the known ones."
    if incomplete_rows(sample):
        yield f"{MISSING_INDICATOR} If it may, give imputed tables as the data."
    yield from assumptions(fit)


def assumptions(fit: CrossFit) -> Iterator[str]:
    """Say what makes the effects causal."""
    if fit.complier_effects:
        yield _INSTRUMENT
    elif fit.sample.propensity is None:
        yield "The effects are causal only if the covariates hold every confounder."
    yield from dict.fromkeys(text for outcome in fit.outcomes for text in outcome.assumptions)


def _results(fit: CrossFit, effects: pd.DataFrame, level: float) -> Iterator[str]:
    treatment, per_outcome = fit.treatment.compared, len(effects) // len(fit.names)
    if fit.complier_effects:
        share, offers = compliers(fit, level=level).iloc[0], intention_to_treat(fit, level=level)
        limits = f"{level * 100:g}% interval {share.conf_low:.1%} to {share.conf_high:.1%}"
        strength = f"F{_TIE}={_TIE}{share.f_statistic:,.1f}"
        yield f"Compliers were {share.estimate:.1%} of the study ({limits}; {strength})."
    means = None if fit.sample.coding.ordered else arm_means(fit)["estimate"].to_numpy()
    for number, row in enumerate(effects.itertuples()):
        k, contrast = divmod(number, per_outcome)
        quantity = fit.outcomes[k].quantity(fit.sample.observed[k])
        if means is None:
            yield f"{quantity} changed per unit of '{treatment.name}' by {_effect(row, level)}."
            continue
        arms = cast(Labelled, treatment)
        pair = list(arms.pairs()[contrast])
        values = rounded(row.std_error, *means.reshape(len(fit.names), -1)[k, pair])
        names = [f"'{arms.arm_names[arm]}'" for arm in pair]
        if isinstance(arms, TwoArms):
            names = [f"control ({names[0]})", f"treatment ({names[1]})"]
        yield (
            f"{quantity} was{', among compliers,' * bool(fit.complier_effects)} {values[1]} under "
            f"{names[1]} and {values[0]} under {names[0]}: a difference of {_effect(row, level)}."
        )
        if fit.complier_effects:
            offer = _effect(offers.iloc[k], level)
            yield f"The offer itself changed it, in the whole study, by {offer}."
        if contrast and contrast == per_outcome - 1:
            p_value = joint_test(fit, outcomes=row.outcome)["p_value"].iloc[0]
            yield f"Test of no difference between the arms in '{row.outcome}': {_p(p_value)}."
    if len(fit.names) > 1:
        yield f"Test of no effect on any outcome: {_p(joint_test(fit)['p_value'].iloc[0])}."


def _effect(row: Any, level: float) -> str:
    effect, low, high = rounded(row.std_error, row.estimate, row.conf_low, row.conf_high)
    limits = "unbounded" if np.isinf(row.conf_high) else f"{low} to {high}"
    return f"{effect} ({level * 100:g}% interval {limits}; {_p(row.p_value)})"


def _p(value: float) -> str:
    return _TIE.join(["p", "<", "0.001"] if value < 0.001 else ["p", "=", f"{value:.2g}"])


def _checks(fit: CrossFit) -> list[str]:
    table = checks(fit)
    failed = table[~table["passed"]]
    lines = [f"Failed ({row.check}): {row.advice}" for row in failed.itertuples()]
    lines += follow_up_notes(fit)
    if passed := [name for name in table["check"].unique() if name not in set(failed["check"])]:
        lines.append(f"Passed: {', '.join(passed)}.")
    return lines
