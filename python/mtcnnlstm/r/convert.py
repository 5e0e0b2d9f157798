"""Values on their way to and from R. R/convert.R is the other side.

reticulate corrupts missing values, levels and large integers, so tables cross as arrays of doubles
with their names and levels beside them. A dict with the key `TAG` is such a table, or a request to
build one of the core's objects.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..data.columns import LARGEST_EXACT, VALUE_LABELS, kind_of, numbers

TAG = ".mtcnnlstm"
_LARGEST_INTEGER = 2**31 - 1


def from_r(value: Any, calls: Mapping[str, Callable[..., Any]]) -> Any:
    """Read a value from R, and build any objects in it with the functions of `calls`."""
    if isinstance(value, list):
        return [from_r(item, calls) for item in value]
    if isinstance(value, np.ndarray):
        return value.copy()  # R owns the memory, and may free it.
    if not isinstance(value, dict):
        return value
    if value.get(TAG) == "object":
        return calls[value["name"]](
            *from_r(value["args"], calls), **from_r(dict(value["kwargs"]), calls)
        )
    if value.get(TAG) == "integer":
        return int(value["value"])
    if value.get(TAG) == "table":
        columns = {column["name"]: _read_column(column) for column in value["columns"]}
        table = pd.DataFrame(columns, index=pd.RangeIndex(value["rows"]))
        if labelled := value.get("value_labels"):
            table.attrs[VALUE_LABELS] = labelled
        return table
    return {key: from_r(item, calls) for key, item in value.items()}


def _read_column(column: dict[str, Any]) -> Any:
    kind, values = column["kind"], np.array(column["values"], dtype=float)
    missing = np.isnan(values)
    values[missing] = np.nan  # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
    if kind == "number":
        return values
    if kind == "logical":
        return pd.arrays.BooleanArray(values == 1, missing)
    if kind == "date":
        return np.round(values * 1e6).astype("datetime64[us]")
    codes = np.where(missing, -1, values).astype(int)
    if kind == "integer64":
        return pd.array([*map(int, column["levels"]), None], dtype="Int64")[codes]
    if kind == "text":
        return np.array([*column["levels"], None], dtype=object)[codes]
    return pd.Categorical.from_codes(codes, column["levels"], ordered=kind == "ordered")


def to_r(value: Any) -> Any:
    if isinstance(value, pd.Series):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        columns = [{"name": str(name), **_write_column(series)} for name, series in value.items()]
        return {TAG: "table", "rows": len(value), "columns": columns, "attrs": to_r(value.attrs)}
    if isinstance(value, Mapping):
        return {str(key): to_r(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_r(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return value.astype(float)
    if isinstance(value, np.generic):
        value = value.item()
    return float(value) if isinstance(value, int) and abs(value) > _LARGEST_INTEGER else value


def _write_column(series: pd.Series) -> dict[str, Any]:
    if isinstance(series.dtype, pd.CategoricalDtype):
        kind = "ordered" if series.cat.ordered else "factor"
        return _coded(kind, series.cat.codes.to_numpy(), series.cat.categories)
    if kind_of(series) == "category":
        return _coded("text", *pd.factorize(series))
    if kind_of(series) == "date":
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        return {
            "kind": "date",
            "values": (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"),
        }
    if series.dtype.kind == "m":
        return {"kind": "duration", "values": numbers(series)}
    values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
    inferred = pd.api.types.infer_dtype(series, skipna=True)
    if inferred == "integer" and (np.abs(values) >= LARGEST_EXACT).any():
        return _coded("integer64", *pd.factorize(series))
    if inferred == "integer" and not (np.abs(values) > _LARGEST_INTEGER).any():
        return {"kind": "integer", "values": values}
    return {"kind": "logical" if inferred == "boolean" else "number", "values": values}


def _coded(kind: str, codes: Array, levels: pd.Index) -> dict[str, Any]:
    values = np.where(codes < 0, np.nan, codes)
    return {"kind": kind, "values": values, "levels": [str(level) for level in levels]}
