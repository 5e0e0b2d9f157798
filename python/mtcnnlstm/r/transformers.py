"""Transformers as the lists that R keeps, with smoothing maps from fda."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ..features.copula import EmpiricalCopula
from ..features.smoother import MapMaker, SplineSmoother, maps_from


def learn_smoother(maker: MapMaker, data: pd.DataFrame, **settings: Any) -> dict[str, Any]:
    """Return a fitted smoother's fields, which R keeps, and its degrees of freedom."""
    # The first fit refuses bad settings in our words, before fda meets them.
    smoother = SplineSmoother(**settings).fit(data)
    with maps_from(maker):
        smoother.fit(data)
    return {"fields": asdict(smoother), "df": smoother.degrees_of_freedom}


def smooth(fields: dict[str, Any], data: pd.DataFrame, at: list[float] | None = None) -> Any:
    """Return the coefficients of new rows, or with `at` their curves."""
    smoother = SplineSmoother(**fields)
    return smoother.transform(data) if at is None else smoother.curves(data, at)


def learn_copula(data: pd.DataFrame) -> dict[str, Any]:
    """Return a fitted copula's fields, which R keeps."""
    return asdict(EmpiricalCopula().fit(data))


def rank(fields: dict[str, Any], data: pd.DataFrame) -> pd.DataFrame:
    """Return the ranks of new rows."""
    return EmpiricalCopula(**fields).transform(data)
