"""Read one column of a table as numbers, labels or a yes/no indicator."""

from __future__ import annotations

from difflib import get_close_matches
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api import types

from ..arrays import Array
from ..errors import InputError, listing, rows

_YES, _NO = {"1", "true", "yes"}, {"0", "false", "no"}
_NUMBER = (
    r"\s*[-+\u2212(]?[$€£]?\s*[-+]?[.,]?\d[\d.,'\u2019\u00a0\u202f ]*([eE][-+]?\d+)?\s*[%$€£)]?\s*"
)
_DATE = r"\s*\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}([ T].*)?\s*"
_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


def column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column called `name`."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    if not isinstance(name, str):
        raise InputError(f"Columns are named by text, not by {type(name).__name__}.")
    if name not in data.columns:
        close = get_close_matches(name, [str(other) for other in data.columns], n=1)
        hint = f"Did you mean '{close[0]}'?" if close else f"It has {listing(data.columns, 10)}."
        raise InputError(f"The data has no column '{name}'. {hint}")
    found = data[name]
    if isinstance(found, pd.DataFrame):
        raise InputError(f"The data has {found.shape[1]} columns called '{name}'. Rename them.")
    return found


def kind_of(series: pd.Series) -> str:
    """Say whether a column holds a "number", a "date" or a "category"."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "category"
    if series.dtype.kind in "biufm":
        return "number"
    inferred = types.infer_dtype(series, skipna=True)
    if series.dtype.kind == "M" or inferred in ("date", "datetime", "datetime64"):
        return "date"
    return "number" if inferred in _NUMERIC_OBJECTS else "category"


def numbers(series: pd.Series) -> Array:
    """Return a column as floats, with NaN where it is missing. Durations are in days."""
    if series.dtype.kind == "m":
        series = series.astype("timedelta64[us]") / pd.Timedelta(days=1)
    if series.isna().all():
        return np.full(len(series), np.nan)
    if kind_of(series) != "number":
        text = series.dropna().astype(str)
        odd = text[pd.to_numeric(text, errors="coerce").isna()]
        raise InputError(
            f"Column '{series.name}' must hold numbers, but holds text, categories or dates such "
            f"as {listing((odd if len(odd) else text).unique(), 3)}. Convert it to numbers; if it "
            "came from a file, read that with the right decimal mark and missing-value codes."
        )
    values = series.to_numpy(dtype=float, na_value=np.nan)
    if infinite := int(np.isinf(values).sum()):
        raise InputError(
            f"Column '{series.name}' is infinite in {rows(infinite)}. "
            "Correct those values or set them to missing."
        )
    return values


def days(series: pd.Series) -> Array:
    """Return a column of dates as days since 1970."""
    if kind_of(series) != "date" and series.notna().any():
        raise InputError(f"Column '{series.name}' must hold dates. Convert it to dates.")
    return numbers(pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC"))


def label(value: object) -> str:
    """Spell a value the same way whichever type holds it: 1, 1.0 and "1" are one label."""
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, Real) and float(value).is_integer():
        return str(int(value))  # type: ignore[call-overload]
    return str(value)


def labels(series: pd.Series) -> tuple[Array, tuple[str, ...]]:
    """Return codes (-1 where missing or blank) and the labels in use.

    The labels are in a categorical's own order, and otherwise sorted.
    """
    try:
        codes, found = pd.factorize(series, sort=isinstance(series.dtype, pd.CategoricalDtype))
    except TypeError as error:
        raise InputError(f"Column '{series.name}' must hold one value per row.") from error
    spelled = [label(value) for value in found]
    used = [name for name in dict.fromkeys(spelled) if name.strip()]
    levels = tuple(used if isinstance(series.dtype, pd.CategoricalDtype) else sorted(used))
    return np.append(pd.Index(levels).get_indexer(spelled), -1)[codes], levels


def refuse_near_twins(name: object, levels: tuple[str, ...]) -> None:
    """Refuse labels that differ only by case or spaces: they may or may not be one group."""
    seen: dict[str, str] = {}
    for level in levels:
        twin = seen.setdefault("".join(level.split()).casefold(), level)
        if twin != level:
            raise InputError(
                f"Column '{name}' has labels that differ only by case or spaces: '{twin}' and "
                f"'{level}'. Spell them alike, or rename one if they are different groups."
            )


def refuse_disguised(series: pd.Series, codes: Array, levels: tuple[str, ...]) -> None:
    """Refuse text that is mostly numbers or dates. A categorical was meant as categories."""
    if isinstance(series.dtype, pd.CategoricalDtype) or not levels:
        return
    text = pd.Series(levels, dtype=object)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    for pattern, what, remedy in (
        (_DATE, "dates", "Convert it to dates"),
        (_NUMBER, "numbers", "Convert it, minding decimal commas and missing-value codes"),
    ):
        match = text.str.fullmatch(pattern).to_numpy(dtype=bool)
        # Labels such as "0", "1", "2", "3+" are categories; a stray "n/a" among numbers is not.
        ranges = text[~match].str.contains(r"\d").any() and len(levels) <= 12
        if counts[match].sum() > counts.sum() / 2 and not ranges:
            others = f", beside {listing(text[~match], 3)}" if not match.all() else ""
            raise InputError(
                f"Column '{series.name}' holds {what} stored as text, such as "
                f"{listing(text[match], 3)}{others}. {remedy}; or make it a factor (categorical) "
                "if these are categories."
            )


def indicator(
    series: pd.Series, positive: object, role: str, remedy: str
) -> tuple[Array, tuple[str, str]]:
    """Read a two-valued column as 0, 1 or NaN, and return the labels of 0 and 1.

    The label of 1 is `positive`; failing that 1, true or yes in any letter case; failing that a
    categorical's second used level. `remedy` says how to name it otherwise.
    """
    codes, levels = labels(series)
    keys = [level.strip().casefold() for level in levels]
    if set(keys) <= _YES | _NO and levels:
        ones = np.array([key in _YES for key in keys])
        if positive is not None:
            wanted = label(positive).strip().casefold()
            if wanted not in _YES | _NO:
                raise _absent(series, positive, levels)
            ones ^= wanted in _NO
    else:
        refuse_near_twins(series.name, levels)
        if len(levels) != 2:
            raise InputError(
                f"The {role} '{series.name}' must have two values, but has {len(levels)}: "
                f"{listing(levels)}. Recode it, or keep the rows of two of them."
            )
        if positive is not None and label(positive) not in levels:
            raise _absent(series, positive, levels)
        ones = np.array(_positive_levels(series, levels, positive, role, remedy))
    zero, one = (
        next((level for level, is_one in zip(levels, ones, strict=True) if is_one == side), "")
        for side in (False, True)
    )
    return np.append(ones, np.nan)[codes], (zero, one)


def _positive_levels(
    series: pd.Series, levels: tuple[str, ...], positive: object, role: str, remedy: str
) -> list[bool]:
    if positive is not None:
        return [level == label(positive) for level in levels]
    if any(said := [level.strip().casefold() in _YES - {"1"} for level in levels]):
        return said
    # Beside a label other than 0, a 1 is as likely the first of the codes 1 and 2.
    if isinstance(series.dtype, pd.CategoricalDtype) and "1" not in levels:
        return [False, True]
    raise InputError(
        f"The {role} '{series.name}' has the values {listing(levels)}, and it is not clear which "
        f"counts as 1. {remedy}"
    )


def _absent(series: pd.Series, positive: object, levels: tuple[str, ...]) -> InputError:
    return InputError(
        f"Column '{series.name}' has no value '{positive}'. Choose one of {listing(levels)}."
    )


def refuse_rows(bad: Array, name: object, fault: str, remedy: str) -> None:
    """Refuse a column if any row is `bad`, and count those rows."""
    if count := int(bad.sum()):
        raise InputError(f"Column '{name}' {fault} in {rows(count)}. {remedy}")
