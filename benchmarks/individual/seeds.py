"""How much a real study's individual effects change with the seed."""

import numpy as np

from benchmarks.ours import default_fit
from benchmarks.real_studies.studies import SEEDS, STUDIES
from benchmarks.store import Cell, Row

LABELS = {"rotterdam": "rotterdam, node-positive", "nhefs": "NHEFS"}


def measure(cell: Cell) -> list[Row]:
    """Return a row for the fit's own rows, and one for the same rows scored as new."""
    study = STUDIES[cell.design]
    data = study.read().query("nodes > 0") if cell.design == "rotterdam" else study.read()
    fits = [default_fit(data, [study.outcome.declared()], study.covariates, s) for s in SEEDS]
    rows = []
    for call, new in (("`cate()`", None), ("`cate(data)`", data)):
        tables = [fit.cate_interval(new) for fit in fits]
        effects, errors = (np.array([t[key] for t in tables]) for key in ("estimate", "std_error"))
        row = {
            "outcome": call,
            "spread": np.mean(effects.std(axis=0, ddof=1) / errors.mean(axis=0)),
            "correlation": np.corrcoef(effects)[np.triu_indices(len(fits), 1)].mean(),
        }
        rows.append(row)
    return rows
