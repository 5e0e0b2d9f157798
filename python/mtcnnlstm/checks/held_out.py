"""How well each outcome is predicted."""

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..crossfit.models import Trained
from ..crossfit.state import CrossFit
from ..effects.imputations import mean_over_imputations
from ..learners.tasks import Prediction


@mean_over_imputations
def metrics(fit: CrossFit) -> pd.DataFrame:
    """Measure each outcome's fit on held-out rows: outcome, metric, value.

    The metrics are RMSE, total Poisson deviance, total log-likelihood (partial, for a censored
    time) and the C-index, as each applies.

    Examples
    --------
    >>> list(fit.metrics().query("outcome == 'y3'")["metric"])
    ['log_likelihood', 'c_index']
    """
    return metrics_on(fit, fit.training_predictions(), np.full(len(fit.sample), True))


def metrics_on(fit: Trained, predictions: list[Prediction], rows: Array) -> pd.DataFrame:
    """Measure predictions of the fit's own rows, on those that the mask `rows` selects."""
    sample, records = fit.sample, []
    for outcome, observed, each in zip(fit.outcomes, sample.observed, predictions, strict=True):
        known = observed.present & rows
        values = outcome.metrics(
            observed.take(known), sample.assigned[known], each.take(known), sample.weights[known]
        )
        records += [(outcome.name, *pair) for pair in values.items()]
    return pd.DataFrame(records, columns=["outcome", "metric", "value"])
