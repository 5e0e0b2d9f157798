"""Who was analysed and what was compared, in words."""

from __future__ import annotations

import numpy as np

from ..errors import rows
from ..state import Model


def describe(fit: Model) -> list[str]:
    """Describe the rows, the arms and the outcomes, a line each.

    Examples
    --------
    >>> fit.describe()[0]
    'Multi-task CNN-LSTM (default model): 500 rows, 6 covariates'
    """
    sample, treated = fit.sample, int(fit.sample.treated.sum())
    count = len(sample.covariates.columns)
    control, arm = sample.treatment.labels
    lines = [
        f"Multi-task CNN-LSTM ({fit.model} model): {rows(len(sample))}, "
        f"{count} covariate{'s' * (count > 1)}",
        f"Treatment '{sample.treatment.name}': treated is '{arm}' ({rows(treated)}), "
        f"control is '{control}' ({rows(len(sample) - treated)})",
    ]
    if gaps := int(np.isnan(sample.covariates.values).any(axis=1).sum()):
        lines.append(f"Missing covariates in {rows(gaps)} are handled in the model")
    if sample.roles:
        named = (f"{role} '{name}'" for role, name in sample.roles.items())
        lines.append(f"Design: {', '.join(named)}")
    for outcome, observed in zip(fit.outcomes, sample.observed, strict=True):
        missing = int(np.sum(~observed.present))
        note = f"; missing in {rows(missing)}, taken as missing at random" if missing else ""
        lines.append(f"Outcome '{outcome.name}': {outcome.describe()}{note}")
    return lines
