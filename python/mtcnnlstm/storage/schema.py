"""Format 3: the records of a saved fit, and the attribute that each of their fields fills.

The words on the left of each `=` are the format, and never change. To rename a class or an
attribute, change only the right. A field without `=` has the name of its attribute.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import pandas as pd

from ..core.control import Control
from ..core.errors import InputError
from ..crossfit.anchoring import Anchor
from ..crossfit.complier_effects import ComplierEffects
from ..crossfit.models import Model, joined
from ..crossfit.split import Split
from ..data.conditions import Condition
from ..data.covariates import Covariate, Covariates
from ..data.observed import Counts, Events, FollowUp, Recurrences, Values
from ..data.trajectory import Trajectory
from ..features.coding import Coding
from ..features.columns import Columns
from ..features.copula import EmpiricalCopula
from ..features.default import DefaultFeatures
from ..features.history import HistoryFeatures, HistorySmoother
from ..features.modifiers import ModifierTerms
from ..features.published import PublishedFeatures
from ..features.smoother import SplineSmoother
from ..inference.estimates import Estimates, Support
from ..learners.blend import Blend
from ..learners.effect_model import EffectModel
from ..learners.ensemble import Effects, Ensemble
from ..learners.network.heads import Head
from ..learners.network.stack import Stack
from ..learners.regression import Candidates, Regression
from ..learners.tasks import Prediction
from ..learners.trees import Leaves, Trees
from ..outcomes import Outcome
from ..policy.tree import Node
from ..policy.value import Utility
from ..scores.table import ScoreTable
from ..study.common_support import CommonSupport, Preference, Region
from ..study.sample import Sample
from ..treatments.arms import NamedArms
from ..treatments.dose import DoseGrid
from ..treatments.instrument import Instrument
from ..treatments.two_arms import TwoArms
from .index import index_from, index_parts

_MODEL = (
    "network=model outcomes calibrations treatment covariates features ensembles anchors "
    "complier_effects common_support metadata"
)
_TRAINED = f"{_MODEL} rows=sample row_labels=index settings=control seed"
_KINDS = {
    "predictor": _MODEL,
    "rule": "treatment labels covariates tree utility budget estimates caveat metadata",
    "fit": f"{_TRAINED} replicates=splits monte_carlo_error",
    "published fit": f"{_TRAINED} training_rows=training circular_design=circular",
}
_PARTS: dict[str, tuple[type, str]] = {
    # What was asked.
    "treatment": (TwoArms, "column=name labels value_labels"),
    "arms": (NamedArms, "column=name labels value_labels reference values"),
    "instrument": (Instrument, "column=name labels value_labels values treatment"),
    "dose": (DoseGrid, "column=name points shares slope coding=codes exact"),
    "coding": (Coding, "values modified smoothing modelled"),
    "covariates": (Covariates, "definitions=columns values"),
    "covariate": (Covariate, "name kind levels level_order=order history=trajectory"),
    "history": (Trajectory, "name columns times index_time basis penalty dated"),
    "settings": (
        Control,
        "folds repeats threads loss_weights steps epochs penalty sparse ramps filters units trees",
    ),
    # The encoding of covariates.
    "columns": (Columns, "source level median=fill"),
    "default features": (
        DefaultFeatures,
        "columns histories kept means=centre sds=spread quantiles=knots ranks splines=ramps",
    ),
    "published features": (PublishedFeatures, "columns transformer"),
    "spline smoother": (
        SplineSmoother,
        "n_basis penalty grid standardize names means=centre sds=spread map",
    ),
    "empirical copula": (EmpiricalCopula, "names values rows_below=below"),
    "history features": (HistoryFeatures, "smoothers"),
    "history smoother": (
        HistorySmoother,
        "name times basis penalty smoothing mean=centre sd=spread mean_curve=population shrinkage "
        "residual_sd=noise components",
    ),
    # The models.
    "ensemble": (Ensemble, "networks=stack blends effects"),
    "networks": (Stack, "architecture heads shifts scales arm_codes=codes runs weights"),
    "head": (Head, "is_count extra_zero"),
    "blend": (
        Blend,
        "offsets network_weights arm_codes=codes trees tree_weights glm=regression "
        "network_shares=shares",
    ),
    "trees": (Trees, "base effect whole_effect scale"),
    "leaves": (Leaves, "columns lower upper values"),
    "glm": (Regression, "intercepts slopes interactions arm_codes=codes link_range=limits"),
    "effects": (Effects, "terms coding propensity models"),
    "modifier terms": (ModifierTerms, "linear scales curved splines=ramps"),
    "effect model": (EffectModel, "averages coefficients weights centres unexplained"),
    "anchor": (Anchor, "means covariance df shift step shared spread largest"),
    "complier effects": (ComplierEffects, "means terms coefficients shared largest"),
    # Where they have evidence.
    "common support": (CommonSupport, "ranges complete regions preferences"),
    "region": (Region, "condition holds arm rows"),
    "preference": (Preference, "columns coefficients trees limit"),
    "condition": (Condition, "covariate cut levels missing sole"),
    # Treatment rules.
    "node": (Node, "share arm condition branches"),
    "utility": (Utility, "weights costs"),
    "estimates": (Estimates, "value covariance df"),
    # The rows, and what was estimated from them.
    "rows": (
        Sample,
        "covariates treatment arm=assigned outcomes=observed weights clusters propensity roles "
        "uptake",
    ),
    "values": (Values, "value"),
    "counts": (Counts, "count=value exposure"),
    "events": (Events, "time=value event"),
    "follow-up": (FollowUp, "time=value event entry rival"),
    "recurrences": (Recurrences, "time=value count=event entry rival times"),
    "replicate": (
        Split,
        "folds held_out propensity response candidates own_links scores=tables "
        "complier_scores=complier_tables",
    ),
    "prediction": (Prediction, "link extra_zero=zero"),
    "candidates": (Candidates, "network_share=share glm=regression networks"),
    "scores": (
        ScoreTable,
        "arm_means=value influence=rows imbalance df effective_rows=size shortfall support "
        "known_rows=known events floored_rows=floored",
    ),
    "support": (Support, "low high event"),
}


def _fields(layout: str) -> dict[str, str]:
    return {each.split("=")[0]: each.split("=")[-1] for each in layout.split()}


def _records(kinds: Mapping[str, type]) -> dict[str, tuple[type, dict[str, str]]]:
    layouts = _PARTS | {name: (kind, _KINDS[name]) for name, kind in kinds.items()}
    return {name: (kind, _fields(layout)) for name, (kind, layout) in layouts.items()}


def described(model: object, kinds: Mapping[str, type]) -> Any:
    """Turn a model into records, lists, mappings, arrays and plain values."""
    records = {kind: (name, names) for name, (kind, names) in _records(kinds).items()}

    def describe(value: Any) -> Any:
        if isinstance(value, Model) and value.imputed:
            return {"record": "imputations", "models": describe(value.imputed)}
        if type(value) in records:
            name, names = records[type(value)]
            parts = {key: describe(getattr(value, each)) for key, each in names.items()}
            return {"record": name, **parts}
        if isinstance(value, Outcome):
            arguments = {item.name: getattr(value, item.name) for item in fields(value)}
            return {"record": "outcome", "type": type(value).__name__, "given": describe(arguments)}
        if isinstance(value, pd.Index):
            return {"record": "row labels", "levels": describe(index_parts(value))}
        if isinstance(value, Mapping):
            return {"mapping": {key: describe(item) for key, item in value.items()}}
        return [describe(item) for item in value] if isinstance(value, list | tuple) else value

    return describe(model)


def built(description: Any, kinds: Mapping[str, type]) -> Any:
    """Undo `described`. A record must have exactly its fields."""
    records = _records(kinds)

    def build(value: Any) -> Any:
        if not isinstance(value, dict):
            return tuple(map(build, value)) if isinstance(value, list) else value
        if "mapping" in value:
            return {key: build(item) for key, item in value["mapping"].items()}
        parts = {key: build(item) for key, item in value.items() if key != "record"}
        if value["record"] == "outcome":
            return _outcome_type(parts["type"])(**parts["given"])
        if value["record"] == "imputations":
            return joined(parts["models"])
        if value["record"] == "row labels":
            return index_from(parts["levels"])
        kind, names = records[value["record"]]
        if parts.keys() != names.keys():
            raise KeyError(parts.keys() ^ names.keys())
        return kind(**{names[key]: item for key, item in parts.items()})

    return build(description)


class UnknownOutcomeError(InputError):
    """A saved fit has an outcome type that is defined outside the package."""


def _outcome_type(name: str) -> type[Outcome]:
    if name not in Outcome.types:
        raise UnknownOutcomeError(
            f"This fit has an outcome of type '{name}'. Import the code that defines it first."
        )
    return Outcome.types[name]
