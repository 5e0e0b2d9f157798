"""Who was analysed and what was compared, in words."""

from __future__ import annotations

from typing import cast

import numpy as np

from ..core.arrays import Array
from ..core.errors import rows
from ..crossfit.models import Model, Trained
from ..crossfit.state import CrossFit
from ..effects.compliers import weakness_note
from ..effects.positivity import caveats
from ..study.sample import Sample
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
        *_treatment(sample),
    ]
    if gaps := int(np.isnan(sample.covariates.values).any(axis=1).sum()):
        lines.append(f"Missing covariates in {rows(gaps)} are handled in the model")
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


def described_outcomes(model: Model) -> list[str]:
    """Say what each outcome is, and what is compared."""
    pairs = zip(model.outcomes, model.calibrations, strict=True)
    return [f"Outcome '{each.name}': {each.describe(calibration)}" for each, calibration in pairs]


def _treatment(sample: Sample) -> list[str]:
    treatment = sample.treatment
    if isinstance(treatment, DoseGrid):
        return [f"{treatment.description}, with mean {treatment.mean:.4g}; effects are per unit"]
    if sample.uptake is None:
        return [_arms("Treatment", cast(Labelled, treatment), sample.assigned)]
    taken = _arms("Treatment", cast(Labelled, treatment.compared), sample.uptake)
    offered = _arms("Instrument", cast(Labelled, treatment), sample.assigned)
    return [taken, f"{offered}; effects are on compliers"]


def _arms(role: str, treatment: Labelled, assigned: Array) -> str:
    arms = list(
        map("'{}' ({})".format, treatment.arm_names, map(rows, np.bincount(assigned).tolist()))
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
