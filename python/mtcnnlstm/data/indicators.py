"""Read a column with two values as 0 and 1: a treatment, a binary outcome or an event."""

import re

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing
from .columns import label, labels, refuse_near_twins, value_label
from .vocabulary import reads_as_censoring

_MEANINGS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
Indicator = tuple[Array, tuple[str, str]]


def meaning(name: str) -> int | None:
    """Return 1 for 1, true or yes in any letter case, 0 for their opposites, and otherwise None."""
    return _MEANINGS.get(re.sub(r"(?<=\d)\.0+$", "", name.strip().casefold()))


def indicator(series: pd.Series, positive: object, role: str, remedy: str) -> Indicator:
    """Return 0, 1 or NaN for each row, and the labels of 0 and 1.

    The label of 1 is `positive`; failing that 1, true or yes; failing that a categorical's second
    used level. `remedy` says how to name it otherwise.
    """
    codes, levels = labels(series)
    meanings = [meaning(level) for level in levels]
    if levels and None not in meanings:
        wanted = 1 if positive is None else meaning(label(positive))
        if wanted is None:
            raise _absent(series, positive, levels)
        words = tuple(value_label(series, level) for level in levels)
        pairs = zip(words, meanings, strict=True)
        if positive is None and any(meaning(text) not in (None, code) for text, code in pairs):
            coding = tuple(map("{} = {}".format, levels, words, strict=True))
            raise unclear(role, series.name, coding, remedy)
        return _coded(codes, levels, [each == wanted for each in meanings])
    refuse_near_twins(series.name, levels)
    if len(levels) != 2:
        raise InputError(
            f"The {role} '{series.name}' must have two values, but has {len(levels)}: "
            f"{listing(levels) or 'all are missing'}. Recode it, or keep the rows of two of them."
        )
    if positive is not None:
        if label(positive) not in levels:
            raise _absent(series, positive, levels)
        return _coded(codes, levels, [level == label(positive) for level in levels])
    if 1 in meanings:
        return _coded(codes, levels, [each == 1 for each in meanings])
    # A second level called "no" is an accident of the alphabet.
    if isinstance(series.dtype, pd.CategoricalDtype) and meanings[1] != 0:
        return _coded(codes, levels, [False, True])
    raise unclear(role, series.name, levels, remedy)


def event_indicator(series: pd.Series, event_value: object = None) -> Indicator:
    """Read whether follow-up ended in the event, which is never inferred from an order."""
    codes, levels = labels(series)
    meanings = [meaning(level) for level in levels]
    if event_value is None and reads_as_censoring(str(series.name)):
        raise InputError(
            f"The name of the event column '{series.name}' suggests that 1 means censored, as in "
            "CDISC files. Say which value is the event: `event_value=0` in Survival(...) if 1 is "
            "censored, or `event_value=1` if 1 is the event."
        )
    wanted = 1 if event_value is None else meaning(label(event_value))
    if None not in meanings and wanted is not None:
        return _coded(codes, levels, [each == wanted for each in meanings])
    # CDISC codes the event as 0, and numbers the reasons for censoring from 1.
    if event_value is not None and (len(levels) <= 2 or label(event_value) == "0"):
        refuse_near_twins(series.name, levels)
        if label(event_value) not in levels:
            raise _absent(series, event_value, levels)
        return _coded(codes, levels, [level == label(event_value) for level in levels])
    fault = "It is not clear which is the event"
    if len(levels) > 2:
        refuse_near_twins(series.name, levels)
        fault = (
            "Competing risks need the code of censoring: as `censored` in Survival(...), or in R "
            "as a factor's first level"
        )
    raise InputError(
        f"The event column '{series.name}' has the codes {listing(levels)}. Recode it as 1 for "
        f"the event and 0 for censored. {fault}."
    )


def is_numbered(zero: str, one: str) -> bool:
    """Say whether 1 stands beside a higher code. Surveys mean yes by it, and factors mean no."""
    return meaning(one) == 1 and one.strip()[0] == "1" and pd.to_numeric(zero, errors="coerce") > 1


def unclear(role: str, name: object, levels: tuple[str, ...], remedy: str) -> InputError:
    """Make the error for two labels of which either could be 1."""
    return InputError(
        f"The {role} '{name}' has the values {listing(levels)}, and it is not clear which is "
        f"meant. {remedy}"
    )


def _coded(codes: Array, levels: tuple[str, ...], ones: list[bool]) -> Indicator:
    zero, one = (levels[ones.index(side)] if side in ones else "" for side in (False, True))
    return np.append(ones, np.nan)[codes], (zero, one)


def _absent(series: pd.Series, positive: object, levels: tuple[str, ...]) -> InputError:
    return InputError(
        f"Column '{series.name}' has no value '{positive}'. Choose one of {listing(levels)}."
    )
