"""Average effects."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..state import CrossFit


def ate(fit: CrossFit, *, level: float = 0.95) -> pd.DataFrame:
    """Return the average effect on each outcome, with its interval."""
    weights = fit.sample.weights
    scores = np.column_stack([fit.scores(k)[0].effect for k in range(len(fit.outcomes))])
    estimate = weights @ scores / len(scores)
    error = (weights[:, None] * (scores - estimate)).std(axis=0, ddof=1) / np.sqrt(len(scores))
    half = ndtri((1 + level) / 2) * error
    return pd.DataFrame(
        {
            "outcome": fit.names,
            "estimand": [outcome.estimand for outcome in fit.outcomes],
            "estimate": estimate,
            "std_error": error,
            "conf_low": estimate - half,
            "conf_high": estimate + half,
            "p_value": 2 * ndtr(-np.abs(estimate / error)),
        }
    )
