"""Read one column of a table as numbers, dates or labels."""

import re
import unicodedata
from decimal import Decimal
from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api import types

from ..core.arrays import Array
from ..core.errors import InputError, listing, rows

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
# Doubles hold every whole number below this.
LARGEST_EXACT = 2**53
# In the `attrs` of a table from R: pairs of a code and its words, for each labelled column.
VALUE_LABELS = "mtcnnlstm.value_labels"


def column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column called `name`."""
    if not isinstance(name, str):
        raise InputError(f"Give a column's name as text, not {type(name).__name__}.")
    if name not in data.columns:
        raise InputError(f"The data has no column '{name}'. {_hint(name, data.columns)}")
    series = data[name]
    if isinstance(series, pd.DataFrame):
        raise InputError(f"The data has {series.shape[1]} columns called '{name}'. Rename them.")
    return series


def _hint(name: str, columns: pd.Index) -> str:
    folded = {_folded(str(other)): other for other in columns}
    for other in map(str, columns):
        if name in re.split(r'"?[;,|\t]"?', other):
            return f"It has '{other[:60]}'. Read the file again with the right separator."
    if close := get_close_matches(_folded(name), folded, n=1):
        return f"Did you mean '{folded[close[0]]}'?"
    return f"It has {listing(columns, 10) or 'none'}."


def _folded(text: str) -> str:
    """Drop letter case, spaces, characters that cannot be seen, and variants such as ligatures."""
    seen = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))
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
    long = np.abs(values) >= LARGEST_EXACT
    if long.any() and len(np.unique(values[long])) < series[long].nunique():
        raise InputError(
            f"Column '{series.name}' holds whole numbers too long to tell apart as measurements, "
            "like identifiers. Make it a factor (categorical), name it as `cluster`, or convert it "
            "to floating point if its last digits do not matter."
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

    Rounding error is dropped, so 0.1 + 0.2 and a single-precision 0.3 are both "0.3". Text
    takes Unicode's composed form (NFC), so an accent is the same however it was stored.
    """
    if not isinstance(value, float | np.floating | Decimal):
        return unicodedata.normalize("NFC", str(value))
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
        codes, distinct = pd.factorize(series, sort=isinstance(series.dtype, pd.CategoricalDtype))
    except TypeError as error:
        raise InputError(f"Column '{series.name}' must hold one value per row.") from error
    spelled = [label(value) for value in distinct]
    used = [name for name in dict.fromkeys(spelled) if name.strip()]
    levels = tuple(used if isinstance(series.dtype, pd.CategoricalDtype) else sorted(used))
    return np.append(pd.Index(levels).get_indexer(spelled), -1)[codes], levels


def value_label(series: pd.Series, code: str) -> str:
    """Return the words that a labelled column from R has for a code, or else the code."""
    pairs = series.attrs.get(VALUE_LABELS, {}).get(series.name, ())
    return next((label(words) for value, words in pairs if label(value) == code), code)


def refuse_rounded_ids(series: pd.Series) -> None:
    """Refuse identifiers in floating point that are so long that different ones may have merged."""
    if series.dtype.kind == "f":
        exact = 2**24 if getattr(series.dtype, "itemsize", 8) < 8 else LARGEST_EXACT
        refuse_rows(
            np.abs(series.to_numpy(dtype=float, na_value=np.nan)) > exact,
            series.name,
            "has more digits than floating point keeps",
            "Different identifiers may have become one. Read the column again as text.",
        )


def refuse_near_twins(name: object, levels: tuple[str, ...]) -> None:
    """Refuse labels that differ only by case or spaces: they may or may not be one group."""
    seen: dict[str, str] = {}
    for level in levels:
        twin = seen.setdefault(_folded(level), level)
        if twin != level:
            how = f"case or spaces: {twin!r} and {level!r}"
            if unicodedata.normalize("NFKC", twin) == unicodedata.normalize("NFKC", level):
                how = f"characters that look alike: {twin!a} and {level!a}"
            raise InputError(
                f"Column '{name}' has labels that differ only by {how}. Spell them alike, or "
                "rename one if they are different groups."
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
