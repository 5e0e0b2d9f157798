"""The number needed to treat: one over the fall in a risk."""

import numpy as np
import pandas as pd

from ..core.errors import InputError, listing, warn
from ..crossfit.state import CrossFit
from .options import Names, as_names

_RISKS = "risk", "any", "survival"


def of_risks(fit: CrossFit, estimand: Names, outcomes: Names) -> tuple[list[str], list[str]]:
    """Choose the estimands and the outcomes that have such a number."""
    if fit.sample.coding.ordered:
        raise InputError("The effect of a dose is a slope, which has no number needed to treat.")
    wanted, names = as_names("estimand", estimand) or ["risk"], as_names("outcomes", outcomes)
    if others := [name for name in wanted if name not in _RISKS]:
        raise InputError(f"A number needed to treat is of a risk, and not of {listing(others)}.")
    offered = {
        name: {each.name for each in fit.outcomes[fit.position(name)].estimands}
        for name in names or fit.names
    }
    kept = [name for name, own in offered.items() if own & {*wanted}]
    if left := [name for name in offered if name not in kept]:
        fault = f"A number needed to treat is of a risk, which {listing(left)} does not have"
        if names or not kept:
            raise InputError(f'{fault}. For a count, ask for estimand="any".')
        warn(f"{fault}, so it is left out. Choose the `outcomes`.")
    return wanted, kept


def numbers_needed(differences: pd.DataFrame) -> pd.DataFrame:
    """Invert a table of differences, limit by limit. The standard error is the delta method's."""
    sign = np.where(differences["estimand"] == "survival", 1.0, -1.0)[:, None]
    gain = sign * differences[["estimate", "conf_low", "conf_high"]].to_numpy(float) + 0.0
    low, high = np.sort(gain[:, 1:]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        table = differences.assign(
            estimate=1 / gain[:, 0],
            std_error=differences["std_error"] / gain[:, 0] ** 2,
            conf_low=1 / high,
            conf_high=1 / low,
        )
    return table.assign(contrast="nnt", through_infinity=(low < 0) & (high > 0))
