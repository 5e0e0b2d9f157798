"""Poor overlap between the arms, and follow-up that hardly reaches the horizon."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from ..core.arrays import of_arm
from ..core.errors import rows
from ..crossfit.state import CrossFit
from ..learners.regression import NARROW
from ..scores.followed import UNCENSORED_FLOOR
from ..study.common_support import MARGIN, preference_log_odds
from ..treatments.two_arms import TwoArms

# Overlap is poor if more than this share of the rows has almost no chance of one arm.
POOR_SHARE = 0.1
# Or if the covariates explain more than this share of a dose's variance.
MOST_EXPLAINED = 0.75
_LEAST_REGION = 0.05


def unsupported_share(fit: CrossFit) -> float:
    """Return the share of rows whose preference score for some arm is near 0.

    That score is the propensity that a row would have if the arms were of one size, so a rare arm
    is no fault in itself.
    """
    lowest = preference_log_odds(fit.sample, fit.mean_propensities).min(axis=1)
    return float(np.average(lowest < logit(MARGIN), weights=fit.sample.weights))


def explained_share(fit: CrossFit) -> float:
    """Return the share of a dose's variance that the covariates explain."""
    if fit.imputed:
        return float(np.mean(list(map(explained_share, fit.imputed))))
    sample = fit.sample
    left = [
        sample.coding.residuals(each.assignment, sample.assigned)[:, 0] for each in fit.replicates
    ]
    whole = of_arm(sample.coding.centred(sample.assigned, sample.weights)[:, 0], sample.assigned)
    return float(
        1 - sample.weights @ np.mean(np.square(left), axis=0) / (sample.weights @ whole**2)
    )


def overlap_note(fit: CrossFit) -> str | None:
    """Describe poor overlap, if there is any, and where it lies."""
    if fit.sample.coding.ordered:
        if (share := explained_share(fit)) <= MOST_EXPLAINED:
            return None
        return (
            f"Poor overlap: the covariates explain {share:.0%} of the variance of the dose, so "
            "most people had almost no chance of most doses. The curve's ends are extrapolated."
        )
    if (share := unsupported_share(fit)) <= POOR_SHARE:
        return None
    others = [f'"{target}"' for target in fit.treatment.targets[1:]]
    targets = " or ".join(filter(None, [", ".join(others[:-1]), *others[-1:]]))
    return (
        f"Poor overlap: {share:.0%} of rows have almost no chance of one arm."
        f"{_one_armed_region(fit)} The effect on them is extrapolated: restrict the study "
        f"to comparable people{f', or ask for target={targets}' if targets else ''}."
    )


def follow_up_notes(fit: CrossFit) -> Iterator[str]:
    """Describe each outcome in which some rows stand for very many who were lost."""
    replicates = [replicate for each in fit.imputations for replicate in each.replicates]
    for k, name in enumerate(fit.names):
        if count := max(each.table(k).floored for each in replicates):
            yield (
                f"The chance of staying uncensored in '{name}' was raised to {UNCENSORED_FLOOR} "
                f"for {rows(count)}. Choose an earlier horizon."
            )
        if response := [p for each in replicates if (p := each.split.response[k]) is not None]:
            relative = np.mean(response, axis=0) / fit.sample.observed[k].present.mean()
            if (share := np.mean(relative < MARGIN)) > POOR_SHARE:
                yield (
                    f"The chance that '{name}' is known is near 0 in {share:.0%} of rows. Restrict "
                    "the study to people whose outcome could be seen."
                )


def width_note(fit: CrossFit) -> str | None:
    """Say so if the covariates' columns are too many to be balanced."""
    columns = len(fit.default_features().kept)
    known = min(int(each.present.sum()) for each in fit.sample.observed)
    if columns <= NARROW * known:
        return None
    return (
        f"The covariates make {columns} columns, too many to balance in {rows(known)}. Confounding "
        "by them may remain, beyond what the intervals allow for. Keep fewer, or merge levels."
    )


def caveats(fit: CrossFit) -> list[str]:
    """List the reasons why some rows say little about an effect."""
    return [*filter(None, [overlap_note(fit), width_note(fit)]), *follow_up_notes(fit)]


def _one_armed_region(fit: CrossFit) -> str:
    """Name the largest range or level of one covariate that holds only one arm."""
    regions = fit.common_support.regions if fit.common_support else ()
    if not regions or (region := regions[0]).rows < _LEAST_REGION * len(fit.sample):
        return ""
    arm = fit.treatment.phrase(region.arm)
    if isinstance(fit.treatment, TwoArms):
        arm += f" ('{fit.treatment.arm_names[region.arm]}')"
    return f" None of the {rows(region.rows)} where {region.text} is in the {arm}."
