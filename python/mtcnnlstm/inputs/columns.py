"""Read one column of a table as numbers, dates or labels."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api import types

from ..arrays import Array
from ..errors import InputError, listing, rows

_NUMBER = (
    r"\s*[-+\u2212(]?[$€£]?\s*[-+]?[.,]?\d[\d.,'\u2019\u00a0\u202f ]*([eE][-+]?\d+)?\s*[-%$€£)]?\s*"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\s*(\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}"
    rf"|(\d\d? ?{_MONTH}|{_MONTH} \d\d?),? ?\d\d\d\d)([ T].*)?\s*"
)
_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
_DURATIONS, _DATES = {"timedelta", "timedelta64"}, {"date", "datetime", "datetime64", "period"}
_MICROSECONDS_IN_DAY = 86_400e6


def column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column called `name`."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    if not isinstance(name, str):
        raise InputError(f"Give a column's name as text, not {type(name).__name__}.")
    if name not in data.columns:
        raise InputError(f"The data has no column '{name}'. {_hint(name, data.columns)}")
    found = data[name]
    if isinstance(found, pd.DataFrame):
        raise InputError(f"The data has {found.shape[1]} columns called '{name}'. Rename them.")
    return found


def _hint(name: str, columns: pd.Index) -> str:
    folded = {_folded(str(other)): other for other in columns}
    for other in map(str, columns):
        if name in re.split(r'"?[;,|\t]"?', other):
            return f"It has '{other[:60]}'. Read the file again with the right separator."
    if close := get_close_matches(_folded(name), folded, n=1):
        return f"Did you mean '{folded[close[0]]}'?"
    return f"It has {listing(columns, 10) or 'none'}."


def _folded(text: str) -> str:
    """Drop letter case, spaces and characters that cannot be seen."""
    seen = "".join(filter(str.isprintable, unicodedata.normalize("NFC", text)))
    return seen.replace(" ", "").casefold()


def kind_of(series: pd.Series) -> str:
    """Say whether a column holds a "number", a "date" or a "category"."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "category"
    if series.dtype.kind in "biufm":
        return "number"
    inferred = types.infer_dtype(series, skipna=True)
    if series.dtype.kind == "M" or inferred in _DATES:
        return "date"
    return "number" if inferred in _NUMERIC_OBJECTS | _DURATIONS else "category"


def numbers(series: pd.Series) -> Array:
    """Return a column as floats, with NaN where it is missing. Durations are in days."""
    if series.dtype.kind == "m" or types.infer_dtype(series, skipna=True) in _DURATIONS:
        return pd.TimedeltaIndex(series).as_unit("us").to_numpy() / np.timedelta64(1, "D")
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
    values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if infinite := int(np.isinf(values).sum()):
        raise InputError(
            f"Column '{series.name}' is infinite in {rows(infinite)}. "
            "Correct those values or set them to missing."
        )
    return values


def days(series: pd.Series) -> Array:
    """Return a column of dates as days since 1970. A period counts from its start."""
    if series.isna().all():
        return np.full(len(series), np.nan)
    if kind_of(series) != "date":
        raise InputError(f"Column '{series.name}' must hold dates. Convert it to dates.")
    if types.infer_dtype(series, skipna=True) == "period":
        series = pd.PeriodIndex(series).to_timestamp()
    # In microseconds, since nanoseconds reach only from 1677 to 2262.
    moments = pd.DatetimeIndex(pd.to_datetime(series, utc=True)).tz_localize(None).as_unit("us")
    return (moments.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def dates(days: Array) -> Array:
    """Turn days since 1970 back into dates."""
    return np.round(days * _MICROSECONDS_IN_DAY).astype("datetime64[us]")


def label(value: object) -> str:
    """Spell a value the same way whichever type holds it: 1, 1.0 and "1" are one label.

    Rounding error is dropped, so 0.1 + 0.2 and a single-precision 0.3 are both "0.3".
    """
    if not isinstance(value, float | np.floating | Decimal):
        return str(value)
    number = float(value)
    if np.isnan(number):
        return ""
    if number.is_integer():
        return str(int(value))
    short = float(f"{number:.6g}")
    single = abs(number) < 1e4 and float(np.float32(number)) == number
    if single and abs(short - number) < 3e-7 * abs(number):
        number = short
    return f"{round(number, 14) + 0.0:.13g}"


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
        twin = seen.setdefault(_folded(level), level)
        if twin != level:
            raise InputError(
                f"Column '{name}' has labels that differ only by case or spaces: {twin!r} and "
                f"{level!r}. Spell them alike, or rename one if they are different groups."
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
        if max(np.average(match, weights=counts), match.mean()) > 0.5 and not ranges:
            others = f", beside {listing(text[~match], 3)}" if not match.all() else ""
            raise InputError(
                f"Column '{series.name}' holds {what} stored as text, such as "
                f"{listing(text[match], 3)}{others}. {remedy}; or make it a factor (categorical) "
                "if these are categories."
            )


def refuse_extreme_units(name: str, values: Array) -> None:
    """Refuse numbers whose variance is beyond double precision."""
    largest = np.abs(values[~np.isnan(values)]).max(initial=0)
    if largest > 1e100 or 0 < largest < 1e-100:
        raise InputError(
            f"The largest value in column '{name}' is of size {largest:.2g}, which is too extreme "
            "to compute with. Change its units, or set any code for a missing value to missing."
        )


def refuse_rows(bad: Array, name: object, fault: str, remedy: str) -> None:
    """Refuse a column if any row is `bad`, and count those rows."""
    if count := int(bad.sum()):
        raise InputError(f"Column '{name}' {fault} in {rows(count)}. {remedy}")
