"""Where probabilities were clipped, and the warnings of poor overlap."""

from __future__ import annotations

import numpy as np

from ..errors import OverlapWarning, rows, warn
from ..scores.censored import UNCENSORED_FLOOR
from ..state import CrossFit

# Clipping a few rows a little is routine. Overlap is poor beyond this share or this margin.
_MANY, _EXTREME = 0.05, 0.002


def clipping_notes(fit: CrossFit) -> list[str]:
    """Describe each kind of probability that was clipped, in the split where most were."""
    return [note for note in (_propensity_note(fit)[0], *_other_notes(fit)) if note]


def _propensity_note(fit: CrossFit) -> tuple[str, bool]:
    """Return a note on any clipped propensities, and whether overlap is poor."""
    pairs = [
        (split.design.propensity, used.propensity)
        for split, used in zip(fit.splits, fit.nuisances(0), strict=True)
    ]
    raw, used = max(pairs, key=lambda pair: np.sum(pair[0] != pair[1]))
    moved = raw[raw != used]
    if not len(moved):
        return "", False
    note = (
        f"propensity of {rows(len(moved))} is near 0 or 1. It ranges from {raw.min():.2g} to "
        f"{raw.max():.4g}, and was clipped to {used.min():.2g} to {used.max():.4g}."
    )
    if len(moved) < _MANY * len(raw) and np.minimum(moved, 1 - moved).min() > _EXTREME:
        return f"The {note}", False
    advice = 'restrict the study to comparable people, or ask for target="overlap"'
    return f"Poor overlap: the {note} The effect on such rows is extrapolated: {advice}.", True


def _other_notes(fit: CrossFit) -> list[str]:
    notes = []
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
    """Warn of all clipping that is more than routine."""
    about_propensity, poor = _propensity_note(fit)
    for note in [about_propensity] * poor + _other_notes(fit):
        warn(note, OverlapWarning)
