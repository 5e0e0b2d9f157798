"""Time mtcnnlstm and the peers on the same draws, one after another."""

import argparse
import tempfile
from dataclasses import replace
from statistics import median

from benchmarks.designs import DESIGNS, Draw
from benchmarks.ours import our_store
from benchmarks.peers.bridge import fit_peer
from benchmarks.peers.cache import PEERS, summarise
from benchmarks.report.summaries import speed_summary
from benchmarks.report.tables import speed_table
from benchmarks.speed.scenarios import SCENARIOS, SLOW_PEERS, Scenario
from benchmarks.speed.timers import cores, machine, time_doubleml, time_python, time_r
from benchmarks.store import Cell


def _time_peer(cell: Cell, draw: Draw) -> float:
    if cell.method == "doubleml":
        return time_doubleml(draw)
    result = fit_peer(cell.method, draw, seed=cell.draw, threads=cores())
    if cell.n >= 20_000:  # too slow to fit a second time for its accuracy
        PEERS.add(cell, summarise(draw, result))
    return float(result["seconds"])


def _peer_seconds(scenario: Scenario, method: str, draws: list[Draw], *, retime: bool) -> float:
    cells = [Cell(scenario.design, scenario.n, seed, method) for seed in range(scenario.repeats)]
    if scenario.repeats > 1:
        return median(map(_time_peer, cells, draws, strict=False))
    if retime or SLOW_PEERS.missing(cells):
        SLOW_PEERS.add(cells[0], [{"seconds": _time_peer(cells[0], draws[0])}])
    return float(SLOW_PEERS.select(cells)["seconds"].iloc[0])


def _time_scenario(scenario: Scenario, options: argparse.Namespace) -> dict[str, float]:
    design = DESIGNS[scenario.design]
    draws = [design.draw(scenario.n, seed) for seed in range(scenario.repeats + 1)]
    uncensored = [each for each in draws[1].outcome_columns if each.kind != "survival"]
    two = [replace(draws[1], outcome_columns=uncensored)] * 2 * ("doubleml" in scenario.peers)
    empty, sessions = [], []
    for _ in range(scenario.repeats):
        with tempfile.TemporaryDirectory() as programs:
            empty += time_python(draws[:1], programs)
            sessions.append(time_python([*draws[:2], *two], programs))
    seconds = {
        "empty": median(empty),
        "first": median(session[0] for session in sessions),
        "later": median(session[1] for session in sessions),
    }
    if two:
        seconds["later_two"] = median(session[3] for session in sessions)
    if scenario.through_r and not options.no_r:
        seconds["later_r"] = median(time_r(draws)[1:])
    for method in scenario.peers:
        seconds[method] = _peer_seconds(scenario, method, draws, retime=options.retime_peers)
    return seconds


def main() -> None:
    """Time the scenarios that are not stored yet, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--scenarios", nargs="+", choices=list(SCENARIOS), default=list(SCENARIOS))
    add("--fresh", action="store_true", help="time the chosen scenarios again")
    add("--retime-peers", action="store_true", help="and the peers' slow fits too")
    add("--no-r", action="store_true", help="leave out our fit through R")
    options = parser.parse_args()
    store = our_store("speed")
    for scenario in (SCENARIOS[name] for name in options.scenarios):
        cell = Cell(scenario.design, scenario.n, 0, "all")
        if options.fresh or options.retime_peers or store.missing([cell]):
            store.add(cell, [_time_scenario(scenario, options) | {"machine": machine()}])
    print(speed_table(speed_summary(store.read())))


if __name__ == "__main__":
    main()
