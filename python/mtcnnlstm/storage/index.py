"""A table's index as arrays and plain values, which is all that a saved fit may hold."""

from datetime import timezone
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

Parts = dict[str, Any]


def index_parts(index: pd.Index) -> list[Parts]:
    """Describe each level of an index."""
    return [
        {"name": _plain(name), **_describe(index.get_level_values(number))}
        for number, name in enumerate(index.names)
    ]


def index_from(levels: list[Parts]) -> pd.Index:
    """Rebuild an index from its description."""
    indexes = [_build(level).rename(level["name"]) for level in levels]
    return indexes[0] if len(indexes) == 1 else pd.MultiIndex.from_arrays(indexes)


def _describe(level: pd.Index) -> Parts:
    if isinstance(level, pd.RangeIndex):
        return {"range": [level.start, level.stop, level.step]}
    if isinstance(level, pd.CategoricalIndex):
        # Unused categories could name people who are not in the study.
        used = level.remove_unused_categories()
        return {
            "categories": _describe(used.categories),
            "codes": used.codes,
            "ordered": used.ordered,
        }
    if isinstance(level, pd.IntervalIndex):
        return {"ends": [_describe(level.left), _describe(level.right)], "closed": level.closed}
    if isinstance(level, pd.PeriodIndex):
        return {"periods": level.asi8, "frequency": level.freqstr}
    if types.infer_dtype(level, skipna=True) == "date":
        return {"days": np.array(level.to_numpy(object, na_value=None), "datetime64[D]")}
    if level.dtype.kind in "mM":
        level = pd.TimedeltaIndex(level) if level.dtype.kind == "m" else pd.DatetimeIndex(level)
        if getattr(level, "tz", None) is not None:
            return {"moments": level.tz_convert(None).to_numpy(), "zone": _zone(level.tz)}
    if isinstance(level.dtype, np.dtype) and level.dtype != object:
        return {"labels": level.to_numpy(), "type": None}
    # Arrow's types are dropped, so that loading needs no pyarrow.
    nullable = level.dtype.kind in "biuf" and not isinstance(level.dtype, pd.ArrowDtype)
    labels = [_plain(item) for item in level]
    return {"labels": labels, "type": str(level.dtype) if nullable else None}


def _build(parts: Parts) -> pd.Index:
    if "range" in parts:
        return pd.RangeIndex(*parts["range"])
    if "categories" in parts:
        kind = pd.CategoricalDtype(_build(parts["categories"]), parts["ordered"])
        return pd.CategoricalIndex(pd.Categorical.from_codes(parts["codes"], dtype=kind))
    if "ends" in parts:
        return pd.IntervalIndex.from_arrays(*map(_build, parts["ends"]), closed=parts["closed"])
    if "periods" in parts:
        return pd.PeriodIndex.from_ordinals(parts["periods"], freq=parts["frequency"])
    if "days" in parts:
        return pd.Index(parts["days"].astype(object))
    if "moments" in parts:
        return pd.DatetimeIndex(parts["moments"]).tz_localize("UTC").tz_convert(parts["zone"])
    return pd.Index(_listed(parts["labels"]), dtype=parts["type"], tupleize_cols=False)


def _listed(labels: Any) -> Any:
    return list(labels) if isinstance(labels, tuple) else labels


def _zone(zone: Any) -> str:
    """Name a time zone. One that has neither a name nor a fixed offset becomes UTC."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    offset = zone.utcoffset(None)
    return "UTC" if offset is None else str(timezone(offset))


def _plain(value: Any) -> Any:
    """Keep numbers, text, tuples and gaps. Other labels become their text."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    return value if isinstance(value, str | int | float) else str(value)
