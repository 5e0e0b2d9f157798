"""The workloads that are timed."""

from dataclasses import dataclass

from benchmarks.paths import CACHE
from benchmarks.store import Store


@dataclass(frozen=True)
class Scenario:
    """A design with three outcomes, and who is timed on it.

    Attributes
    ----------
    repeats
        A time is the median of this many. With one, the peers are too slow to time after every
        change to the core, so their times are kept in `SLOW_PEERS`.
    """

    label: str
    design: str
    n: int
    peers: tuple[str, ...]
    repeats: int = 1
    through_r: bool = False


EVERY_PEER = ("grf", "bart", "doubleml")
SCENARIOS = {
    "small": Scenario("2,000 rows, 16 covariates", "smooth_shared", 2000, EVERY_PEER, 3, True),
    "large": Scenario("20,000 rows, 16 covariates", "smooth_shared", 20_000, EVERY_PEER),
    "history": Scenario("5,000 people, 50 readings", "history_trend", 5000, ("grf",)),
}

# Not committed, since a time means nothing on another machine.
SLOW_PEERS = Store(CACHE / "slow-peer-times.csv")
