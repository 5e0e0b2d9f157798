"""Measure the seed's share in individual effects, and rules' regret, for docs/individual.md."""

import sys

import numpy as np
import pandas as pd

from benchmarks.designs import DESIGNS
from benchmarks.individual import regret, seeds
from benchmarks.ours import our_store
from benchmarks.paths import RESULTS, ROOT, data_folder
from benchmarks.report.__main__ import with_section
from benchmarks.report.tables import markdown, marking_held_back
from benchmarks.runner import option_parser, run_cells
from benchmarks.store import Cell, Store

PAGE = ROOT / "docs" / "individual.md"
PEER = Store(RESULTS / "policy-peers.csv")


def seeds_table(results: pd.DataFrame) -> str:
    """Show each row's SD over the seeds, in its standard errors, averaged over the rows."""
    columns = {
        "design": ("Study", ""),
        "outcome": ("Call", ""),
        "spread": ("SD over seeds / SE", ".2f"),
        "correlation": ("Mean correlation between seeds", ".2f"),
    }
    return markdown(results.replace({"design": seeds.LABELS}).reindex(columns=[*columns]), columns)


def regret_table(results: pd.DataFrame) -> str:
    """Show mean regrets, and the geometric mean of their ratios."""
    means = results.pivot_table("regret", ["design", "outcome"], "method").reset_index()
    means["ratio"] = means["mtcnnlstm"] / means["econml"]
    columns = {
        "design": ("Design", ""),
        "outcome": ("Outcome", ""),
        "mtcnnlstm": ("Regret, mtcnnlstm", ".4f"),
        "econml": ("DRPolicyTree", ".4f"),
        "ratio": ("Ratio", ".2f"),
    }
    logs = np.log(means["ratio"])
    held_back = logs[[DESIGNS[name].held_back for name in means["design"]]]
    return (
        f"{markdown(marking_held_back(means), columns)}\n\nGeometric mean of the ratios: "
        f"{np.exp(logs.mean()):.2f}, and {np.exp(held_back.mean()):.2f} where not tuned on."
    )


def main() -> int:
    """Run the fits that are not stored yet, and write the tables."""
    options = option_parser(__doc__).parse_args()
    studies = [Cell(name, 0, 0) for name in seeds.LABELS if data_folder() or name == "rotterdam"]
    mixed = [name for name, design in DESIGNS.items() if design.group == "mixed"]
    cells = [Cell(name, regret.ROWS, seed) for name in mixed for seed in range(regret.DRAWS)]
    status = max(
        run_cells(seeds.measure, studies, our_store("seeds"), options),
        run_cells(regret.measure, cells, our_store("regret"), options),
        run_cells(regret.measure, [c._replace(method="econml") for c in cells], PEER, options),
    )
    tables = {
        "seeds": seeds_table(our_store("seeds").read()),
        "regret": regret_table(pd.concat([our_store("regret").read(), PEER.read()])),
    }
    for name, table in tables.items():
        print(table, end="\n\n")
        PAGE.write_text(with_section(PAGE.read_text(), name, table))
    return status


if __name__ == "__main__":
    sys.exit(main())
