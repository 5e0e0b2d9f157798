"""What is asked of a fit: which estimand of each outcome, for whom, and in which subgroups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.errors import InputError, listing, warn
from ..core.threads import in_threads, in_turn
from ..crossfit.replicate import Replicate
from ..crossfit.state import CrossFit
from ..inference.estimates import count_units
from ..scores.table import ScoreTable
from ..study.sample import Sample
from ..treatments.base import Treatment
from .answer import Answer, ComplierAnswer
from .groups import Groups, baseline_column, group_name
from .options import Measure

FEWEST_IN_GROUP = 5
_RESERVED = (
    *("outcome", "estimand", "arm", "time", "target", "contrast", "horizon"),
    *("estimate", "std_error", "conf_low", "conf_high", "p_value", "reference"),
)


@dataclass(frozen=True)
class Question:
    """Its cells run through the measures, and within a measure through the groups.

    If it is about `compliers`, its arms are those of the treatment that an instrument offers.
    With multiple imputation, the `groups` run through the rows of all the imputations.
    """

    measures: Sequence[Measure]
    target: str
    groups: Groups | None
    sample: bool = False
    compliers: bool = False

    @classmethod
    def ask(
        cls,
        fit: CrossFit,
        asked: Sequence[Measure],
        target: str = "all",
        by: str | Groups | None = None,
        data: pd.DataFrame | None = None,
        sample: bool = False,
    ) -> Question:
        """Check the target, and find the subgroups that are large enough."""
        target, compliers = fit.treatment.checked_target(target), bool(fit.complier_effects)
        if not isinstance(sample, bool | np.bool_):
            raise InputError(f"`sample` must be true or false, not {sample!r}.")
        if by is None:
            return cls(asked, target, None, sample, compliers)
        groups, by = (by, by.name) if isinstance(by, Groups) else (None, by)
        if not isinstance(by, str):
            raise InputError("`by` names one column. To cross several, combine them into one.")
        if by in (*_RESERVED, *["dose"] * fit.sample.coding.ordered, *["sample"] * int(sample)):
            raise InputError(f"`by` cannot be '{by}', a column of the result. Rename the column.")
        groups = groups or Groups.read(baseline_column(fit, by, data))
        parts = zip(fit.imputations, groups.parts(len(fit.imputations)), strict=True)
        large = np.all([[_large(f.sample, asked, rows) for rows in g.rows] for f, g in parts], 0)
        units = "rows" if fit.sample.clusters is None else "clusters"
        fault = (
            f"The groups {listing(groups.values[~large])} of '{by}' have fewer than "
            f"{FEWEST_IN_GROUP} {units} with a known outcome in one arm"
        )
        if not large.any():
            raise InputError(f"{fault}. Use larger groups.")
        if not large.all():
            warn(f"{fault}, and are left out. Merge them with others.")
        return cls(asked, target, groups.keep(large), sample, compliers)

    def by_imputation(self, fit: CrossFit) -> list[tuple[CrossFit, Question]]:
        """Pair each imputation's fit with the question for its rows."""
        count = len(fit.imputations)
        groups = self.groups.parts(count) if self.groups else [None] * count
        return [(each, replace(self, groups=groups[j])) for j, each in enumerate(fit.imputations)]

    def answer(self, fit: CrossFit) -> Answer:
        """Estimate each cell's mean under each arm."""
        if fit.imputed:
            pairs = self.by_imputation(fit)
            return Answer.pooled(in_turn(lambda pair: pair[1].answer(pair[0]), pairs))
        codes = self.groups.codes if self.groups else None
        tables = self._tables(fit, Replicate.table, self.target, codes, self.sample)
        if not self.compliers:
            return Answer(tables, fit.sample.clusters)
        moments = self._tables(fit, Replicate.complier_table, codes, self.sample)
        return ComplierAnswer(tables, fit.sample.clusters, moments)

    def _tables(
        self, fit: CrossFit, table: Callable[..., ScoreTable], *options: object
    ) -> list[list[ScoreTable]]:
        """Make one for each replicate and measure. An outcome's share work, and so a thread."""

        def of_outcome(job: tuple[Replicate, int]) -> list[ScoreTable]:
            replicate, k = job
            return [table(replicate, k, m.estimand, *options) for m in self.measures if m.k == k]

        numbers = list({each.k: None for each in self.measures})
        made = map(iter, in_threads(of_outcome, product(fit.replicates, numbers), fit.threads))
        by_replicate = [{k: next(made) for k in numbers} for _ in fit.replicates]
        return [[next(own[each.k]) for each in self.measures] for own in by_replicate]

    def treatment(self, fit: CrossFit) -> Treatment:
        """Return the treatment whose arms the answer has."""
        return fit.treatment.compared if self.compliers else fit.treatment

    @property
    def cell_measures(self) -> list[Measure]:
        """The measure of each cell."""
        count = len(self.groups.values) if self.groups else 1
        return [measure for measure in self.measures for _ in range(count)]

    def cells(self, within: pd.DataFrame, contrast: str = "none") -> pd.DataFrame:
        """Label the rows `within` each cell: what they estimate, on which scale, and for whom."""
        each = self.cell_measures
        table = pd.DataFrame({"outcome": [measure.name for measure in each]})
        if self.groups:
            table[self.groups.name] = pd.concat([self.groups.values] * len(self.measures)).array
        table["estimand"] = [measure.estimand.name for measure in each]
        table["contrast"] = contrast
        table["target"] = "compliers" if self.compliers else self.target
        if any(measure.estimand.horizon is not None for measure in each):
            table["horizon"] = np.array([measure.estimand.horizon for measure in each], float)
        if self.sample:
            table["sample"] = True
        crossed = table.merge(within, "cross")
        first = list(table.columns[: table.columns.get_loc("estimand")])
        return (
            crossed[[*first, *within, *table.columns[len(first) :]]]
            if "reference" in within
            else crossed
        )


def with_subgroups(table: pd.DataFrame, by: str | None, against: str | None = None) -> pd.DataFrame:
    """Name each row's group in words, since in a stack a gap in its own column could mean all."""
    if by is None or by == "subgroup":
        return table
    names = [[*map(group_name, table[each])] for each in filter(None, (by, against))]
    return table.assign(
        subgroup=[f"{by}: {' against '.join(row)}" for row in zip(*names, strict=True)]
    )


def _large(sample: Sample, asked: Sequence[Measure], rows: Array) -> bool:
    clusters = None if sample.clusters is None else sample.clusters[rows]
    counted, strata = sample.weights[rows] > 0, sample.treatment.strata(sample.assigned[rows])
    return all(
        count_units(counted & sample.observed[each.k].present[rows] & (strata == arm), clusters)
        >= FEWEST_IN_GROUP
        for each in asked
        for arm in range(len(sample.treatment.stratum_names))
    )
