"""Where probabilities were clipped, and the warnings of poor overlap."""

from __future__ import annotations

import numpy as np

from ..errors import OverlapWarning, rows, warn
from ..scores.censored import UNCENSORED_FLOOR
from ..state import CrossFit


def clipping_notes(fit: CrossFit) -> list[str]:
    """Describe each kind of probability that was clipped, in the split where most were."""
    notes = []
    pairs = [
        (split.design.propensity, used.propensity)
        for split, used in zip(fit.splits, fit.nuisances(0), strict=True)
    ]
    raw, used = max(pairs, key=lambda pair: np.sum(pair[0] != pair[1]))
    if count := int(np.sum(raw != used)):
        notes.append(
            f"Poor overlap: the propensity of {rows(count)} is near 0 or 1. It ranges from "
            f"{raw.min():.2g} to {raw.max():.4g}, and was clipped to {used.min():.2g} to "
            f"{used.max():.4g}. The effect on such rows rests on extrapolation: restrict the "
            'study to comparable people, or ask for target="overlap".'
        )
    for k, name in enumerate(fit.names):
        changed = [
            np.sum(split.design.response[k] != used.response)
            for split, used in zip(fit.splits, fit.nuisances(k), strict=True)
        ]
        if count := int(max(changed)):
            notes.append(
                f"The chance that '{name}' is known is near 0 for {rows(count)}, and was clipped. "
                "Restrict the study to people whose outcome could be seen."
            )
        if count := max(scores.floored for scores in fit.scores(k)):
            notes.append(
                f"The chance of staying uncensored in '{name}' was raised to {UNCENSORED_FLOOR} "
                f"for {rows(count)}. Choose an earlier horizon."
            )
    return notes


def warn_of_poor_overlap(fit: CrossFit) -> None:
    """Warn of all clipping."""
    for note in clipping_notes(fit):
        warn(note, OverlapWarning)
