"""Fits of imputed tables, which must all answer the same question."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import InputError, listing
from ..core.threads import one_blas_thread
from ..outcomes import Outcome
from ..study.imputations import require_alike
from ..study.sample import Sample
from .models import joined
from .state import CrossFit


def common_outcomes(
    outcomes: Sequence[Outcome], by_table: Sequence[Sequence[Outcome]], samples: Sequence[Sample]
) -> tuple[Outcome, ...]:
    """Check every table before any is fitted, and settle one horizon for all."""
    names = [each.name for each in outcomes]
    for own in by_table:
        if unlike := {each.name for each in own} ^ {*names}:
            raise InputError(
                f"Only some imputed tables have the cause {listing(sorted(unlike))}. Merge it with "
                "another cause."
            )
    require_alike(samples, names)
    return tuple(
        outcome.agreed([outcome.prepare(each.observed[k], each) for each in samples])
        for k, outcome in enumerate(outcomes)
    )


def pooled_fit[Kind: CrossFit](fits: Sequence[Kind]) -> Kind:
    """Join the fits, with one family for each count. No default effect depends on the family."""
    if len(fits) == 1:
        return fits[0]
    outcomes = tuple(
        outcome.settled_by([each.calibrations[k] for each in fits])
        for k, outcome in enumerate(fits[0].outcomes)
    )
    with one_blas_thread():
        return joined([replace(each, outcomes=outcomes).recalibrated() for each in fits])
