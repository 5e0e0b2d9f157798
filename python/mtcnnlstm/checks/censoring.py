"""Whether follow-up supports the horizon."""

from typing import cast

import numpy as np
import pandas as pd

from ..crossfit.state import CrossFit
from ..data.observed import Events, FollowUp
from ..effects.imputations import mean_over_imputations
from ..effects.options import Names, outcomes_of_type
from ..numerics.hazards import ROUNDING
from ..outcomes.followed import Followed
from ..scores.censored import followed_at

RARELY_FOLLOWED = 0.05


@mean_over_imputations
def censoring_support(
    fit: CrossFit, *, horizon: float | None = None, outcomes: Names = None
) -> pd.DataFrame:
    """Count, in each arm, the events by the horizon, the rows censored before it, and the rest.

    `uncensored_min` and `uncensored_median` describe the modelled chance of staying uncensored
    until the horizon, given the covariates that bear on the event, and `rarely_followed` is the
    share of rows for which it is below 0.05. With delayed entry, it is the chance of being at risk
    then if alive, and only rows that were at risk before then count.
    Rows that a rival event ended are counted as `competing`.

    Examples
    --------
    >>> support = fit.censoring_support()
    >>> int(support[["events", "censored", "followed"]].to_numpy().sum())
    500
    """
    sample, records, rivals = fit.sample, [], any(each.rivals for each in fit.outcomes)
    for k, outcome in outcomes_of_type(fit, Followed, outcomes):
        observed = cast(Events, sample.observed[k])
        outcome = outcome.until(outcome.horizon if horizon is None else horizon, observed, sample)
        end, events = outcome.span[1], outcome.events(observed)
        ended = (observed.ends > 0) & (observed.value <= end * ROUNDING)
        nuisances = [(each.modelled, each.nuisance(k, end)) for each in fit.replicates]
        chance = np.mean([followed_at(observed, *each, outcome.span) for each in nuisances], axis=0)
        followed = observed.value * ROUNDING >= end
        seen = (
            observed.entry < np.minimum(observed.value, end)
            if isinstance(observed, FollowUp)
            else True
        )
        for arm, _, inside in sample.strata():
            mine = observed.present & inside & seen
            row = {
                "outcome": outcome.name,
                "arm": arm,
                "horizon": end,
                "events": int(events[mine].sum()),
                **(
                    {"competing": int(np.sum(mine & ended & (observed.ends > 1)))} if rivals else {}
                ),
                "censored": int(np.sum(mine & ~ended & ~followed)),
                "followed": int(np.sum(mine & ~ended & followed)),
                "uncensored_min": chance[mine].min(),
                "uncensored_median": np.median(chance[mine]),
                "rarely_followed": np.mean(chance[mine] < RARELY_FOLLOWED),
            }
            records.append(row)
    return pd.DataFrame(records)
