"""What the samples of imputed tables must share, and where they differ."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, listing
from .sample import Sample


def variables(sample: Sample, outcomes: Sequence[str]) -> dict[str, Array]:
    """Return the values of the treatment, the outcomes and the covariates, as columns."""
    named = {
        item.name: sample.covariates.values[:, span] for item, span in sample.covariates.spans()
    }
    for name, observed in zip(outcomes, sample.observed, strict=True):
        named[name] = np.column_stack([observed.value, getattr(observed, "event", observed.value)])
    return named | {sample.treatment.name: sample.assigned[:, None]}


def imputed_rows(samples: Sequence[Sample], outcomes: Sequence[str]) -> dict[str, int]:
    """Count, for each variable that has any, the rows in which the imputations differ."""
    first, *others = (variables(each, outcomes) for each in samples)
    counts = {}
    for name, values in first.items():
        same = [np.isclose(each[name], values, 1e-9, 0, equal_nan=True) for each in others]
        counts[name] = int(np.sum(~np.all(same, axis=(0, 2)))) if same else 0
    return {name: count for name, count in counts.items() if count}


def require_alike(samples: Sequence[Sample], outcomes: Sequence[str]) -> None:
    """Refuse tables that are not completions of one table."""
    first = samples[0]
    for number, sample in enumerate(samples[1:], 2):
        tables = f"tables 1 and {number}"
        pairs = zip(first.covariates.columns, sample.covariates.columns, strict=True)
        unlike = [a.name for a, b in pairs if (a.kind, a.levels) != (b.kind, b.levels)]
        if first.treatment.names != sample.treatment.names and not first.coding.ordered:
            unlike.append(first.treatment.name)
        if unlike:
            raise InputError(
                f"The type or the levels of {listing(unlike)} differ between {tables}. Every "
                "imputed table must have the same ones: merge levels that some lack."
            )
        own, theirs = variables(first, outcomes), variables(sample, outcomes)
        if gaps := [name for name in own if np.any(np.isnan(own[name]) != np.isnan(theirs[name]))]:
            raise InputError(
                f"The missing values of {listing(gaps)} differ between {tables}. Give only the "
                "completed tables, without the original, and keep their rows in one order."
            )
