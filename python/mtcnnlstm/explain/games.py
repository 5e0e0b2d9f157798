"""Shapley values of any model, by the package shap.

shap sees games whose inputs say who is present and whose outputs are those of all rows. So it never
meets a category or a missing value, and the model is called on large batches.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import ModuleType

import numpy as np

from ..core.arrays import Array, chunks
from ..core.progress import Report, between

SETS_PER_PLAYER = 4
_MOST_EXACT, _FEWEST_ORDERS = 5, 10
_BATCH_VALUES, _BATCH_ROWS = 1_000_000, 16_000
Game = Callable[[Array], Array]


@dataclass(frozen=True)
class _Mixer:
    """Gives the `explained` rows other values in the columns of the players who are absent."""

    model: Callable[[Array], Array]
    explained: Array
    players: Array

    def worth(self, present: Array, others: Array, shares: Array, report: Report) -> Array:
        """Average the outputs over `others`, of shape (sets or 1, rows, columns), for each set."""
        total, parts = len(present) * len(self.explained), []
        others = np.broadcast_to(others, (len(present), *others.shape[1:]))
        for part in chunks(total, max(_BATCH_VALUES // others[0].size, 1)):
            coalition, row = np.divmod(np.arange(part.start, part.stop), len(self.explained))
            kept = present[coalition][:, None, self.players] == 1
            mixed = np.where(kept, self.explained[row, None], others[coalition])
            outputs = self.model(mixed.reshape(-1, len(self.players)))
            parts.append(shares @ outputs.reshape(len(row), len(shares), -1))
            if len(present) > 1:  # The single ones are those of nobody and of everybody.
                report(part.stop / total)
        return np.concatenate(parts).reshape(len(present), -1)


def shapley(
    model: Callable[[Array], Array],
    explained: Array,
    background: Array,
    shares: Array,
    players: Array,
    coalitions: int | None,
    seed: int,
    report: Report = lambda share: None,
) -> tuple[Array, Array]:
    """Return values of shape (rows, outputs, players), and the baseline of each output.

    Column j belongs to player `players[j]`.
    """
    count, mixer = players.max() + 1, _Mixer(model, explained, players)
    baselines, effects = model(background), model(explained)
    if coalitions or count <= _MOST_EXACT:
        sets = coalitions or 2**count
        game = partial(mixer.worth, others=background[None], shares=shares, report=report)
        solve = partial(_by_kernel, count, sets, seed)
        if sets < effects.size:
            weights, present = _linear_map(solve, sets + 2)
            values = weights @ game(present)
        else:
            values = solve(game)
    else:
        values = np.zeros((count, effects.size))
        for some in chunks(len(background), 1 + _BATCH_ROWS // (2 * count * len(explained))):
            weights, present, owners = _orders(count, shares, some, seed)
            nobody, everybody = ~present.any(axis=1), present.all(axis=1)
            worths, mixed = np.empty((len(present), *effects.shape)), ~nobody & ~everybody
            worths[nobody], worths[everybody] = baselines[owners[nobody], None], effects
            part = between(report, some.start / len(background), some.stop / len(background))
            own = mixer.worth(present[mixed], background[owners[mixed], None], np.ones(1), part)
            worths[mixed] = own.reshape(-1, *effects.shape)
            values += weights @ worths.reshape(len(present), -1)
    return values.T.reshape(*effects.shape, count), shares @ baselines


def _orders(players: int, shares: Array, some: slice, seed: int) -> tuple[Array, Array, Array]:
    """Return the `_linear_map` of some rows of the background, and the row that each set is for.

    Each draws its own orders, so their errors average out, to far less than the background's own.
    """
    sets, owners = -(-_FEWEST_ORDERS // len(shares)) * (2 * players + 1), range(len(shares))[some]
    maps = [_linear_map(partial(_by_orders, players, sets, seed + row), sets) for row in owners]
    weights, present = zip(*maps, strict=True)
    rows = np.repeat(owners, list(map(len, present)))
    return np.hstack(weights) * shares[rows], np.vstack(present), rows


def _linear_map(solve: Callable[[Game], Array], most: int) -> tuple[Array, Array]:
    """Values are linear in the sets' worths. Return those weights, and who is in each set."""
    asked: list[Array] = []

    def indicators(present: Array) -> Array:
        asked.extend(present.copy())
        return np.eye(len(present), most, len(asked) - len(present))

    return solve(indicators)[:, : len(asked)], np.array(asked)


def _by_kernel(players: int, sets: int, seed: int, game: Game) -> Array:
    """Return the values, of shape (players, outputs)."""
    everyone = np.ones((1, players))
    with _seeded_shap(seed) as shap:
        explainer = shap.KernelExplainer(game, 0 * everyone)
        values = explainer.shap_values(everyone, nsamples=sets, l1_reg=False, silent=True)
    return np.reshape(values, (players, -1))


def _by_orders(players: int, sets: int, seed: int, game: Game) -> Array:
    """Do the same by adding the players in random orders, and each order's reverse."""
    with _seeded_shap(seed) as shap:
        explainer = shap.PermutationExplainer(game, lambda kept, row: (kept * row)[None], seed=seed)
        return explainer(np.ones((1, players)), max_evals=sets, silent=True).values[0]


@contextmanager
def _seeded_shap(seed: int) -> Iterator[ModuleType]:
    """shap draws from NumPy's global stream, which is the user's."""
    try:
        import shap
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("SHAP values need the package shap: pip install shap") from error

    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield shap
    finally:
        np.random.set_state(state)  # noqa: NPY002
