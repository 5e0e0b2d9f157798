"""Measure one draw."""

import warnings
from pathlib import Path
from typing import Any

from benchmarks.imputation.designs import DESIGNS, with_gaps
from benchmarks.measures import judged
from benchmarks.peers.rscript import run_r
from benchmarks.store import Cell, Row

IMPUTATIONS = 5
_INDICATOR_DRAWS = 50


def measure(cell: Cell) -> list[Row]:
    """Judge the effects from mice's imputations, and in the first draws those without any."""
    from mtcnnlstm import Control, fit_mtcnnlstm

    warnings.simplefilter("ignore")
    draw = DESIGNS[cell.design].draw(cell.n, cell.draw)
    data, job = with_gaps(draw.data, cell.draw), {"seed": cell.draw, "count": IMPUTATIONS}
    imputed = run_r(Path(__file__).with_name("impute.R"), job, data=data)["x1"]
    given: dict[str, Any] = {"imputed": [data.assign(x1=each) for each in imputed]}
    given |= {"indicator": data} if cell.draw < _INDICATOR_DRAWS else {}
    options: dict[str, Any] = {"seed": cell.draw, "control": Control(threads=1), "progress": False}
    return [
        row
        for result, tables in given.items()
        for row in judged(
            result,
            fit_mtcnnlstm(tables, draw.outcomes, "z", draw.covariates, **options).ate(),
            draw.ate,
        )
    ]
