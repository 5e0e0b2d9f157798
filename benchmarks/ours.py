"""Fit mtcnnlstm to a draw, and keep the results under the version of the code that made them."""

import hashlib
import os

from benchmarks.designs import DESIGNS
from benchmarks.measures import root_pehe
from benchmarks.paths import BENCHMARKS, CACHE, CORE, ROOT
from benchmarks.store import Cell, Row, Store


def source_key() -> str:
    """Hash the source of the core and of the designs, unless MTCNNLSTM_BENCH_KEY pins the key."""
    if pinned := os.environ.get("MTCNNLSTM_BENCH_KEY"):
        return pinned
    digest = hashlib.sha256()
    for path in sorted([*CORE.rglob("*.py"), *(BENCHMARKS / "designs").glob("*.py")]):
        digest.update(path.relative_to(ROOT).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:12]


def our_store(part: str) -> Store:
    """Return a part's results for the present source. An edit starts an empty store."""
    return Store(CACHE / source_key() / f"{part}.csv")


def measure(cell: Cell) -> list[Row]:
    """Fit with the default settings, on one thread, and return a row for each outcome."""
    import mtcnnlstm

    draw = DESIGNS[cell.design].draw(cell.n, cell.draw)
    fit = mtcnnlstm.fit_mtcnnlstm(
        draw.data,
        outcomes=draw.outcomes,
        treatment="z",
        covariates=draw.covariates,
        seed=cell.draw,
        control=mtcnnlstm.Control(threads=1),
        progress=False,
    )
    rows, truth = draw.judged
    cate, ate, true_ate = fit.cate(rows), fit.ate().set_index("outcome"), draw.ate
    return [
        {
            "outcome": name,
            "root_pehe": root_pehe(cate[name], truth[name]),
            "truth": true_ate[name],
            **{
                key: ate.at[name, key] for key in ("estimate", "std_error", "conf_low", "conf_high")
            },
            "checksum": draw.checksum,
        }
        for name in truth.columns
    ]
