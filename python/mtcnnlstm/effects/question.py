"""What is asked of a fit: which estimand of each outcome, for whom, and in which subgroups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, listing, require_choice, warn
from ..inputs.sample import Sample
from ..state import CrossFit
from .groups import Groups, baseline_column
from .influence import Estimates, count_units, pooled
from .means import TARGETS, Moments
from .options import Measure

FEWEST_IN_GROUP = 5
_RESERVED = (
    *("outcome", "estimand", "arm", "time", "target", "contrast", "horizon"),
    *("estimate", "std_error", "conf_low", "conf_high", "p_value", "reference"),
)


@dataclass(frozen=True)
class Question:
    """Its cells run through the groups, and within a group through the measures."""

    measures: Sequence[Measure]
    target: str
    groups: Groups | None

    @classmethod
    def ask(
        cls,
        fit: CrossFit,
        asked: Sequence[Measure],
        target: str = "all",
        by: str | None = None,
        data: pd.DataFrame | None = None,
    ) -> Question:
        """Check the target, and find the subgroups that are large enough."""
        require_choice("target", target, TARGETS)
        if by is None:
            return cls(asked, target, None)
        if not isinstance(by, str):
            raise InputError("`by` names one column. To cross several, combine them into one.")
        if by in _RESERVED:
            raise InputError(f"`by` cannot be '{by}', a column of the result. Rename the column.")
        groups = Groups.read(baseline_column(fit, by, data))
        large = np.array([_large(fit.sample, asked, rows) for rows in groups.rows])
        units = "rows" if fit.sample.clusters is None else "clusters"
        fault = (
            f"The groups {listing(groups.values[~large])} of '{by}' have fewer than "
            f"{FEWEST_IN_GROUP} {units} with a known outcome in one arm"
        )
        if not large.any():
            raise InputError(f"{fault}. Use larger groups.")
        if not large.all():
            warn(f"{fault}, and are left out. Merge them with others.")
        return cls(asked, target, groups.keep(large))

    def moments(self, fit: CrossFit) -> list[Moments]:
        """Return the estimating equations of the arm means in each split."""
        splits = zip(*(measure.scores(fit) for measure in self.measures), strict=True)
        return [Moments.of(scores, self.target) for scores in splits]

    def arm_means(self, fit: CrossFit) -> Estimates:
        """Estimate each cell's mean under control and under treatment."""
        sample, rows = fit.sample, self.groups.rows if self.groups else None
        return pooled(
            [each.means(sample.weights, sample.clusters, rows) for each in self.moments(fit)]
        )

    def cells(self) -> pd.DataFrame:
        """Label the cells. Options have a column only where they are not the default."""
        count = len(self.groups.values) if self.groups else 1
        each = [*self.measures] * count
        table = pd.DataFrame({"outcome": [measure.name for measure in each]})
        if self.groups:
            table[self.groups.name] = self.groups.values.repeat(len(self.measures)).array
        table["estimand"] = [measure.estimand for measure in each]
        if any(measure.horizon is not None for measure in each):
            table["horizon"] = np.array([measure.horizon for measure in each], dtype=float)
        if self.target != "all":
            table["target"] = self.target
        return table

    def order(self) -> Array:
        """Return the cells' numbers in the order of a table: by outcome, then by group."""
        count = len(self.groups.values) if self.groups else 1
        return np.arange(count * len(self.measures)).reshape(count, -1).T.ravel()


def _large(sample: Sample, asked: Sequence[Measure], rows: Array) -> bool:
    clusters = None if sample.clusters is None else sample.clusters[rows]
    counted, treated = sample.weights[rows] > 0, sample.treated[rows]
    return all(
        count_units(counted & sample.observed[each.k].present[rows] & (treated == arm), clusters)
        >= FEWEST_IN_GROUP
        for each in asked
        for arm in (0, 1)
    )
