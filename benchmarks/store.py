"""Per-draw results in a CSV file, saved as they arrive so that a run can resume."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

Row = dict[str, Any]


class Cell(NamedTuple):
    """One fit: a method on one draw of a design."""

    design: str
    n: int
    draw: int
    method: str = "mtcnnlstm"


@dataclass(frozen=True)
class Store:
    """A table with a row for each cell and outcome."""

    path: Path

    def read(self) -> pd.DataFrame:
        """Return every stored row."""
        if not self.path.exists():
            return pd.DataFrame(columns=[*Cell._fields, "outcome"])
        return pd.read_csv(self.path)

    def select(self, cells: Collection[Cell]) -> pd.DataFrame:
        """Return the rows of these cells."""
        table, wanted = self.read(), set(cells)
        return table.loc[[cell in wanted for cell in self._cells(table)]]

    def missing(self, cells: Sequence[Cell]) -> list[Cell]:
        """Return the cells that have no result yet, in the order given."""
        done = set(self._cells(self.read()))
        return [cell for cell in cells if cell not in done]

    def add(self, cell: Cell, rows: Sequence[Row]) -> None:
        """Store a cell's rows, in place of any that it had."""
        new = pd.DataFrame([cell._asdict() | row for row in rows])
        kept = self._without({cell})
        self._write(pd.concat([kept, new]) if len(kept) else new)

    def forget(self, cells: Collection[Cell]) -> None:
        """Drop the results of these cells."""
        self._write(self._without(set(cells)))

    def _without(self, cells: set[Cell]) -> pd.DataFrame:
        table = self.read()
        return table.loc[[cell not in cells for cell in self._cells(table)]]

    @staticmethod
    def _cells(table: pd.DataFrame) -> list[Cell]:
        return [Cell(*key) for key in table[list(Cell._fields)].itertuples(index=False)]

    def _write(self, table: pd.DataFrame) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self.path.with_suffix(f".{os.getpid()}")
        ordered = table.sort_values(list(Cell._fields), kind="stable")
        ordered.to_csv(unfinished, index=False, float_format="%.6g")
        unfinished.replace(self.path)
