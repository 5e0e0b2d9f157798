"""How the default network is penalised and trained.

No single penalty suits all data. A weak signal wants a lean, nearly linear network, and a strong
one wants time to find its interactions before the penalty prunes them. So each fold trains one
network per recipe, and held-out rows weigh them.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.control import Control
from .network.plans import Run, Schedule

# The recipes are stated for this many rows.
_ROWS = 2000
_MANY_ROWS = 80_000
_LEARNING_RATE = 0.017


@dataclass(frozen=True)
class Recipe:
    """One way to penalise the network.

    Attributes
    ----------
    strength
        Of the whole penalty.
    start, end
        Multiples of the strength as training starts and as it ends. A low start lets nonlinear
        paths grow, and a low end undoes the shrinkage of what has survived.
    exponent
        Of each group's sum of squares. The lower, the sparser.
    own
        The cost of an output's own paths, relative to the shared trunk.
    unit
        The cost of a hidden unit.
    """

    strength: float
    start: float
    end: float
    exponent: float
    own: float
    unit: float
    steps: int

    def run(self, rows: Array, control: Control, thorough: bool = False) -> Run:
        """Scale the recipe to each task's effective number of rows."""
        batch, growth, stride = _pace(rows.max() / _ROWS, thorough or bool(control.steps))
        steps = control.steps or round(self.steps * growth)
        done = (np.arange(steps) + 0.5) / steps
        learning_rates = (
            stride * _LEARNING_RATE * np.minimum(done / 0.05, 1) * (1 + np.cos(np.pi * done)) / 2
        )
        # This power of the rows keeps the evidence that a covariate needs about constant.
        strength = control.penalty * self.strength / np.sqrt(_ROWS) * (_ROWS / rows) ** 0.75
        return Run(
            Schedule(learning_rates, batch, 0.95, 1e-8, full_batches=True),
            strength,
            np.interp(done, [0, 0.3, 0.6, 0.8], [self.start, 1, 1, self.end]),
            {
                "exponent": self.exponent if control.sparse else 1,
                "own": self.own,
                "unit": self.unit,
            },
        )


def _pace(size: float, thorough: bool) -> tuple[int, float, float]:
    """Return the batch size, and the multiples of a recipe's steps and of the learning rate.

    Fewer and longer steps serve as well, except for histories, for the fine detail of a strong
    signal or of a very large table, and in a small one, where they let the seed matter more.
    """
    # Small tables get a fixed number of passes; large ones need fewer.
    growth = max(size, 0.3) ** 0.9 if size < 2.5 else 2.5**0.9 * (size / 2.5) ** 0.4
    brisk = 0.5**0.9 * max(size, 1) ** 0.23 * max(size / 10, 1) ** 0.37
    batch = 128 if size < 15 else 256 if size < 40 else 512
    growth *= (128 / batch) ** 0.5  # Large batches are steadier.
    if thorough or brisk >= growth:
        return batch, growth, 1
    return batch, brisk, min((growth / brisk) ** 0.64, 2)


LEAN = Recipe(strength=0.65, start=0.75, end=0.43, exponent=0.2, own=0.55, unit=0.75, steps=350)
FIRM = Recipe(strength=0.33, start=0.4, end=1.2, exponent=0.31, own=2.2, unit=0.35, steps=700)
LIGHT = Recipe(strength=0.22, start=0.04, end=0.75, exponent=0.37, own=1.1, unit=0.25, steps=700)
RICH = Recipe(strength=0.5, start=0.05, end=0.7, exponent=0.32, own=2.3, unit=0.1, steps=1000)

# Where the signal is this many times the noise, the fine detail repays much longer training.
STRONG_SIGNAL = 4.0
# A brisk training can find as little as this of such a signal.
DOUBTFUL_SIGNAL = 2.5
DEEP_RECIPES = (replace(RICH, steps=4400), replace(LIGHT, strength=0.3, steps=4400))
NUISANCE_RECIPES = (replace(FIRM, steps=450), replace(LEAN, steps=250))


def outcome_recipes(rows: Array, histories: bool) -> tuple[Recipe, ...]:
    """List those for the outcomes. With many effective `rows` for each, two serve as well."""
    return (RICH, FIRM) if rows.min() >= _MANY_ROWS and not histories else (RICH, FIRM, LIGHT, LEAN)
