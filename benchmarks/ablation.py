"""Measure what each part of the default model contributes, by leaving it out."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.designs import DESIGNS
from benchmarks.measures import root_pehe
from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section
from benchmarks.report.tables import markdown
from benchmarks.runner import chosen_cells, chosen_designs, option_parser, run_cells
from benchmarks.store import Cell, Row
from mtcnnlstm import Control, fit_mtcnnlstm

PAGE = ROOT / "docs" / "method.md"
WHOLE, APART = "Nothing", "Sharing: one fit per outcome"
LEFT_OUT = {
    WHOLE: Control(),
    "Splines: `ramps=0`": Control(ramps=0),
    "Sparsity: `sparse=False`": Control(sparse=False),
    "The trunk's LSTM: `units=0`": Control(units=0),
    "Trees: `trees=0`": Control(trees=0),
    APART: Control(),
}
# Rows and draws.
CASES = {"smooth_shared": (2000, 3), "steps": (2000, 3), "confounded": (2000, 3), "ihdp": (747, 4)}


def measure(cell: Cell) -> list[Row]:
    """Fit with one part left out."""
    draw = DESIGNS[cell.design].draw(cell.n, cell.draw)
    judged = draw if cell.design == "ihdp" else DESIGNS[cell.design].draw(cell.n, cell.draw + 1)
    groups = [[outcome] for outcome in draw.outcomes] if cell.method == APART else [draw.outcomes]
    control, rows = replace(LEFT_OUT[cell.method], threads=1), []
    for outcomes in groups:
        fit = fit_mtcnnlstm(
            draw.data,
            outcomes,
            "z",
            draw.covariates,
            seed=cell.draw,
            control=control,
            progress=False,
        )
        for name, effects in fit.cate(judged.data).items():
            rows.append({"outcome": name, "root_pehe": root_pehe(effects, judged.cate[name])})
    return rows


def table(results: pd.DataFrame) -> str:
    """Show root PEHE over the whole model's, as a geometric mean over each design's outcomes."""
    errors = results.pivot_table("root_pehe", "method", ["design", "outcome"])
    ratios = np.exp(np.log(errors / errors.loc[WHOLE]).T.groupby("design").mean().T)
    shown = ratios.reindex(list(LEFT_OUT)[1:]).rename_axis("method").reset_index()
    columns = {name: (name, ".2f") for name in CASES if name in shown}
    return markdown(shown, {"method": ("Left out", ""), **columns})


def main() -> int:
    """Run the fits that are not stored yet, and write the table in docs/method.md."""
    options, store = option_parser(__doc__).parse_args(), our_store("ablation")
    cells = [
        Cell(design.name, CASES[design.name][0], seed, method)
        for design in chosen_designs(options)
        if design.name in CASES
        for method in LEFT_OUT
        # With one outcome there is nothing to share.
        if method != APART or design.group == "mixed"
        for seed in range(CASES[design.name][1])
    ]
    status = run_cells(measure, chosen_cells(cells, options), store, options)
    print(text := table(store.read()))
    PAGE.write_text(with_section(PAGE.read_text(), "ablation", text))
    return status


if __name__ == "__main__":
    sys.exit(main())
