"""Who was analysed and what was compared, in words."""

from typing import Any, cast

import numpy as np

from ..core.errors import rows
from ..crossfit.models import Model, Trained
from ..crossfit.state import CrossFit
from ..data.indicators import meaning
from ..effects.compliers import weakness_note
from ..effects.positivity import caveats
from ..study.imputations import imputed_rows
from ..study.sample import Sample
from ..treatments.base import Treatment
from ..treatments.dose import DoseGrid
from ..treatments.labelled import Labelled
from ..treatments.two_arms import TwoArms


def describe(fit: Trained) -> list[str]:
    """Describe the rows, the arms and the outcomes, a line each.

    Examples
    --------
    >>> fit.describe()[0]
    'Multi-task CNN-LSTM (default model): 500 rows, 6 covariates'
    """
    sample, count = fit.sample, len(fit.sample.covariates.columns)
    lines = [
        f"Multi-task CNN-LSTM ({fit.model} model): {rows(len(sample))}, "
        f"{count or 'no'} covariate{'s' * (count != 1)}",
        *_treatment([each.sample for each in fit.imputations]),
    ]
    if fit.imputed:
        counts = imputed_rows([each.sample for each in fit.imputed], fit.names)
        differ = ", ".join(f"'{name}' ({rows(count)})" for name, count in counts.items())
        lines.append(
            f"Pooled over {len(fit.imputed)} imputations, which differ in {differ or 'nothing'}"
        )
    if gaps := incomplete_rows(sample):
        lines.append(f"Missing covariates in {rows(gaps)} get the missing-indicator method")
    if not count and sample.propensity is None:
        lines.append("Nothing is adjusted for, so effects are causal only in a randomised trial")
    if roles := _roles(sample):
        lines.append(f"Design: {', '.join(roles)}")
    for line, observed in zip(described_outcomes(fit), sample.observed, strict=True):
        missing = int(np.sum(~observed.present))
        note = f"; missing in {rows(missing)}, taken as missing at random" if missing else ""
        lines.append(line + note)
    notes = [*caveats(fit), weakness_note(fit)] if isinstance(fit, CrossFit) else []
    return [*lines, *filter(None, notes)]


def incomplete_rows(sample: Sample) -> int:
    """Count the rows that lack a covariate. A history is lacking only if it has no reading."""
    gaps = np.isnan(sample.covariates.values)
    lacking = [gaps[:, span].all(axis=1) for _, span in sample.covariates.spans()]
    return int(np.any(lacking, axis=0).sum())


def described_outcomes(model: Model) -> list[str]:
    """Say what each outcome is, and what is compared."""
    pairs = zip(model.outcomes, model.calibrations, strict=True)
    return [f"Outcome '{each.name}': {each.describe(calibration)}" for each, calibration in pairs]


def arm_headings(model: Model, treatment: Treatment) -> list[str]:
    """Name each arm for a table. Codes alone would say nothing."""
    name = model.labels.get(treatment.name, treatment.name)
    if not isinstance(treatment, Labelled):
        return [f"{name}: {each}" for each in treatment.stratum_names]
    coded = all(meaning(each) is not None or each.isdigit() for each in treatment.arm_names)
    return [f"{name}: {each}" if coded else each for each in treatment.arm_names]


def _treatment(samples: list[Sample]) -> list[str]:
    sample, treatment = samples[0], samples[0].treatment
    if isinstance(treatment, DoseGrid):
        return [f"{treatment.description}, with mean {treatment.mean:.4g}; effects are per unit"]
    if sample.uptake is None:
        return [_arms("Treatment", cast(Labelled, treatment), [each.assigned for each in samples])]
    taken = _arms(
        "Treatment", cast(Labelled, treatment.compared), [each.uptake for each in samples]
    )
    offered = _arms("Instrument", cast(Labelled, treatment), [each.assigned for each in samples])
    return [taken, f"{offered}; effects are on compliers"]


def _arms(role: str, treatment: Labelled, imputations: list[Any]) -> str:
    sizes = np.mean(list(map(np.bincount, imputations)), axis=0)
    arms = list(
        map("'{}' ({})".format, treatment.arm_names, map(rows, map(round, sizes)), strict=True)
    )
    if isinstance(treatment, TwoArms):
        return f"{role} '{treatment.name}': treated is {arms[1]}, control is {arms[0]}"
    reference = arms.pop(treatment.reference)
    return f"{role} '{treatment.name}': {', '.join(arms)} against {reference}"


def _roles(sample: Sample) -> list[str]:
    parts = {role: f"{role} '{name}'" for role, name in sample.roles.items()}
    if "cluster" in parts:
        parts["cluster"] += f" ({len(np.unique(sample.units[sample.weights > 0])):,} clusters)"
    if sample.propensity is not None:
        shown = ", ".join(map("{:.4g}".format, sample.propensity[0, -sample.coding.modified :]))
        varies = np.ptp(sample.propensity, axis=0).any()
        parts.setdefault(
            "propensity", "known propensities" if varies else f"propensity {shown} in every row"
        )
    return list(parts.values())
