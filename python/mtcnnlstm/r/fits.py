"""What R keeps of a fit, and asks about one."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from ..api.fit import Fit
from ..api.rule import Rule
from ..crossfit.models import Model, Trained, joined
from ..effects.history_summaries import summary_names
from ..learners.trees import import_lightgbm
from ..outcomes import Recurrent
from ..published.single import PublishedFit
from ..reports.results import finished
from ..storage.saving import FORMAT, from_bytes, load


def snapshot(model: Any, metadata: dict[str, Any] | None = None) -> dict[str, Any]:
    """Record R's `metadata` in a model, and return what R keeps of the model."""
    if metadata is not None:
        model.metadata["r"] = metadata
    outcomes = () if isinstance(model, Rule) else model.outcomes
    exposures = [name for outcome in outcomes for name in outcome.exposures]
    histories = [item.name for item in model.covariates.columns if item.trajectory]
    kept = {
        "kind": model.kind,
        "format": FORMAT,
        "bytes": bytearray(model.to_bytes()),
        "description": model.describe(),
        "outcomes": [outcome.name for outcome in outcomes],
        "covariates": [name for item in model.covariates.columns for name in item.sources],
        "histories": [*histories, *summary_names(model, histories)],
        "optional": [model.treatment.name, *exposures],
        "metadata": model.metadata.get("r"),
    }
    if isinstance(model, Trained):
        kept["rows"] = len(model.sample)
        if _from_intervals(model) and model.index.dtype.kind in "iu":
            kept["earliest"] = model.index.to_numpy() + 1.0
    if isinstance(model, PublishedFit):
        kept |= {"training": model.training * 1.0, "circular": model.circular is not None}
    return kept


def restore(saved: bytearray) -> Fit:
    """Rebuild a fit from the raw vector that R keeps."""
    return from_bytes(bytes(saved))


def load_numbered(path: str) -> Model:
    """Read a saved fit, and number its rows: R reports positions, not pandas labels."""
    fit = load(path)
    if not isinstance(fit, Trained) or (_from_intervals(fit) and "r" in fit.metadata):
        return fit
    return joined([replace(each, index=pd.RangeIndex(len(fit.sample))) for each in fit.imputations])


def _from_intervals(fit: Trained) -> bool:
    """Say whether its rows are only each person's earliest."""
    return any(isinstance(each, Recurrent) for each in fit.outcomes)


def is_training_data(fit: Fit, data: pd.DataFrame) -> bool:
    """Say whether `data` holds the rows of the fit in their order: imputed, or as they were."""
    sample = fit.sample
    if len(data) != len(sample):
        return False
    values = sample.covariates.read(data).values
    same = np.isclose(values, sample.covariates.values, 1e-9, equal_nan=True)
    return bool(np.all(same | (np.isnan(values) & bool(fit.imputed)))) and sample.has_treatment_of(
        data
    )


def empty_result(fit: Fit) -> pd.DataFrame:
    """Return a table that holds only the fit's names for its arms and outcomes."""
    return finished(pd.DataFrame(), fit)


def summary_sections(fit: Fit) -> list[dict[str, Any]]:
    """Return the sections of a fit's summary."""
    return [{"title": title, "body": body} for title, body in fit.summary().sections]


def import_engine() -> None:
    """Import what training needs, which is otherwise put off until the first fit."""
    import_module("mtcnnlstm.learners.network.runtime")
    import_lightgbm()
