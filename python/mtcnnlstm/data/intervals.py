"""Start-stop rows: several for each person, who becomes one row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Array
from .columns import column, labels, refuse_near_twins, refuse_rounded_ids, refuse_rows
from .times import read_times


@dataclass(frozen=True)
class Intervals:
    """Each row's `person`, numbered as they first appear, and its start and stop as `times`.

    Attributes
    ----------
    first, last : (people,)
        The numbers of each person's earliest and latest rows.
    """

    person: Array
    times: Array
    first: Array
    last: Array

    @classmethod
    def read(cls, data: pd.DataFrame, id: str, start: str, stop: str, ends: Array) -> Intervals:
        """Check that a person's rows follow one another. Of tied rows, one that `ends` is last."""
        series = column(data, id)
        refuse_rounded_ids(series)
        codes, levels = labels(series)
        refuse_near_twins(id, levels)
        refuse_rows(codes < 0, id, "is missing", "Give every row its person.")
        person, times = pd.factorize(codes)[0], read_times(data, stop, start)
        order = np.lexsort([ends, times[1], times[0], person])
        same = np.diff(person[order]) == 0
        step = np.where(same, times[0, order[1:]] - times[1, order[:-1]], 0)
        refuse_rows(
            step < 0,
            start,
            f"is before the '{stop}' of the same person's previous row",
            "Intervals must not overlap: check for rows that are there twice.",
        )
        refuse_rows(
            step > 0,
            start,
            f"is after the '{stop}' of the same person's previous row",
            "It is not clear whether people were followed in such gaps. If they were, start each "
            "row where the last one stopped; if not, end their follow-up at the first gap.",
        )
        return cls(person, times, order[np.append(True, ~same)], order[np.append(~same, True)])

    def changes(self, series: pd.Series) -> Array:
        """Mark the rows whose value is not that of the person's first."""
        codes = pd.factorize(series)[0]
        return codes != codes[self.first][self.person]

    def padded(self, chosen: Array) -> Array:
        """Return the stops of some rows, with a row for each person that NaN fills up."""
        people = self.person[chosen]
        places = pd.Series(people).groupby(people).cumcount().to_numpy()
        times = np.full((len(self.first), places.max(initial=0) + 1), np.nan)
        times[people, places] = self.times[1, chosen]
        return times
