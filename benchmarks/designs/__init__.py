"""Data with known treatment effects: ``DESIGNS[name].draw(n, seed)``."""

from benchmarks.designs import (
    copula,
    from_grf,
    held_back,
    histories,
    ordinary,
    ordinary_held_back,
    public,
    tuning,
)
from benchmarks.designs.base import COVERAGE_DRAWS, COVERAGE_ROWS, Design, Draw

DESIGNS: dict[str, Design] = {
    design.name: design
    for module in (
        tuning,
        public,
        from_grf,
        histories,
        held_back,
        copula,
        ordinary,
        ordinary_held_back,
    )
    for design in module.DESIGNS
}

__all__ = ["COVERAGE_DRAWS", "COVERAGE_ROWS", "DESIGNS", "Design", "Draw"]
