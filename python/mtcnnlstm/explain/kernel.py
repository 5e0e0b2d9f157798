"""Shapley values of any model, by the Kernel SHAP of the package shap."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..core.arrays import Array, chunks
from ..core.progress import Report, part_of

SETS_PER_PLAYER = 4
_BATCH_VALUES = 1_000_000
Game = Callable[[Array], Array]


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

    Column j belongs to player `players[j]`. shap sees games whose inputs say who is present and
    whose outputs are those of all rows. So it never meets a category or a missing value, and the
    model is called on large batches.
    """
    count = players.max() + 1
    groups, sets = (1, coalitions) if coalitions else _budget(count, len(background))
    baselines, effects = model(background), model(explained)

    def worth(own: Array, report: Report, present: Array) -> Array:
        """What some rows of the background add, for each set and then each row and output."""
        total, parts = len(present) * len(explained), []
        for part in chunks(total, max(_BATCH_VALUES // background[own].size, 1)):
            coalition, row = np.divmod(np.arange(part.start, part.stop), len(explained))
            kept = present[coalition][:, None, players] == 1
            mixed = np.where(kept, explained[row, None], background[own])
            outputs = model(mixed.reshape(-1, len(players)))
            parts.append(shares[own] @ outputs.reshape(len(row), len(own), -1))
            if len(present) > 1:  # The single ones are those of nobody and of everybody.
                report(part.stop / total)
        return np.concatenate(parts).reshape(len(present), -1)

    values = np.zeros((count, effects.size))
    solve = _by_weights if sets < effects.size else _solved
    for number, own in enumerate(np.array_split(np.arange(len(background)), groups)):
        game = partial(worth, own, part_of(report, number, groups))
        values += solve(game, count, sets, seed + number)
    return values.T.reshape(*effects.shape, count), shares @ baselines


def _budget(players: int, background: int) -> tuple[int, int]:
    """Return the groups of the background, and the sets of players that each is evaluated on.

    Groups draw their own sets, so their errors average out, to far less than the background's own.
    """
    if players <= 5:
        return 1, 2**players
    groups = min(round(1 + 25 / players), background)
    return groups, max(SETS_PER_PLAYER * players, (100 + SETS_PER_PLAYER * players) // groups)


def _solved(game: Game, players: int, sets: int, seed: int) -> Array:
    """Return the values, of shape (players, outputs)."""
    try:
        import shap
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("SHAP values need the package shap: pip install shap") from error

    everyone = np.ones((1, players))
    # shap draws from NumPy's global stream, which is the user's.
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        explainer = shap.KernelExplainer(game, 0 * everyone)
        values = explainer.shap_values(everyone, nsamples=sets, l1_reg=False, silent=True)
    finally:
        np.random.set_state(state)  # noqa: NPY002
    return np.reshape(values, (players, -1))


def _by_weights(game: Game, players: int, sets: int, seed: int) -> Array:
    """Do the same with one solution for each set, since the values are linear in their worths."""
    asked: list[Array] = []

    def indicators(present: Array) -> Array:
        asked.extend(present.copy())
        return np.eye(len(present), sets + 2, len(asked) - len(present))

    weights = _solved(indicators, players, sets, seed)
    return weights[:, : len(asked)] @ game(np.array(asked))
