"""The summary of a fit."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from ..effects.average import ate
from ..effects.clipping import clipping_notes
from ..state import CrossFit
from .description import describe
from .tables import metrics


def as_text(body: str | pd.DataFrame) -> str:
    """Lay out a table for reading."""
    return (
        body if isinstance(body, str) else body.to_string(index=False, float_format="{:.4g}".format)
    )


@dataclass(frozen=True, repr=False)
class Summary:
    """Titled sections, each some text or a table."""

    sections: list[tuple[str, str | pd.DataFrame]]

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{as_text(body)}" for title, body in self.sections)


def summary(fit: CrossFit) -> Summary:
    """Summarise the study, the effects and the fit."""
    return Summary(
        [
            ("Study", "\n".join(describe(fit) + clipping_notes(fit))),
            ("Average effects", ate(fit)),
            ("Held-out fit", metrics(fit)),
        ]
    )
