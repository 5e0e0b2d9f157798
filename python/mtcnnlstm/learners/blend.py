"""How one task's networks, trees and GLM are combined in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from ..core.arrays import Array, of_arm, own_arm
from ..core.threads import in_threads
from ..features.coding import decomposition
from .regression import Regression
from .tasks import Prediction, Task
from .trees import Boosting, Trees

# Candidates that the rows cannot tell apart share their weight.
_RIDGE = 0.5


@dataclass(frozen=True)
class Blend:
    """The weights of a task's candidates. Each fold's are chosen on the other folds' rows.

    Attributes
    ----------
    offsets : (folds, runs)
        Put the members' Cox predictors on one origin.
    network_weights : (folds, runs)
        The weights of the networks.
    codes : (arms, codes)
        The centred codes of the treatment.
    trees, tree_weights : (folds,), (folds, 5)
        Any trees, and the weights of their `candidates`.
    regression, shares : (folds,)
        The GLM, and the weight that the networks and trees have against it.
    """

    offsets: Array
    network_weights: Array
    codes: Array
    trees: tuple[Trees, ...] = ()
    tree_weights: Array | None = None
    regression: Regression | None = None
    shares: Array | None = None

    @classmethod
    def of_networks(cls, task: Task, links: Array, codes: Array) -> Blend:
        """Weigh the networks, whose `links` are of shape (runs, folds, rows, arms)."""
        offsets = links.mean(axis=(2, 3)) * task.likelihood.free_origin
        held_out = np.moveaxis(links, 0, -1)[task.folds, np.arange(len(task.folds))]
        own = own_arm(held_out, task.assigned).T - offsets[:, task.folds]
        return cls(offsets.T, blend_weights(task, [own], links.shape[1]), codes)

    def with_trees(
        self,
        task: Task,
        links: Array,
        columns: Array,
        boosting: Callable[[int], Boosting],
        inflation: float,
        threads: int,
    ) -> Blend:
        """Grow each fold's trees from its networks, by its `boosting`, and weigh them."""
        codes, folds = of_arm(self.codes, task.assigned), links.shape[1]
        bases, effects = np.empty((2, len(codes))), np.empty((3, *codes.shape))

        def grow(fold: int) -> Trees:
            base, effect = self._network(fold, links[:, fold])
            own, others = task.folds == fold, task.folds != fold
            training = base[others], effect[others], codes[others]
            trees = Trees.grow(task.take(others), boosting(fold), *training, inflation)
            bases[:, own], effects[:, own] = trees.candidates(columns[own], base[own], effect[own])
            return trees

        trees = in_threads(grow, range(folds), threads)
        weights = blend_weights(task, [bases, np.sum(effects * codes, axis=2)], folds)
        return replace(self, trees=tuple(trees), tree_weights=weights)

    @property
    def network_share(self) -> float:
        """The weight of the networks and their trees against the GLM."""
        return 1.0 if self.shares is None else float(self.shares.mean())

    def predict(
        self, fold: int, link: Array, zero: Array | None, inputs: dict[str, Array]
    ) -> tuple[Prediction, Array]:
        """Combine one fold's models. Also return the effects that its network and trees predict."""
        base, effect = self._network(fold, link)
        effects = effect[None]
        if self.tree_weights is not None:
            bases, effects = self.trees[fold].candidates(inputs["linear"], base, effect)
            weights = self.tree_weights[fold]
            base, effect = weights[:2] @ bases, np.tensordot(weights[2:], effects, 1)
        link = base[:, None] + effect @ self.codes.T
        if self.regression is not None and self.shares is not None and self.shares[fold] < 1:
            plain = self.regression.predict(fold, inputs["linear"])
            link = plain + self.shares[fold] * (link - plain)
        zero = None if zero is None else np.tensordot(self.network_weights[fold], zero, 1)
        return Prediction(link, zero), effects

    def effects_in(self, link: Array) -> Array:
        """Return the effect of each code, from a link under each arm."""
        return link @ self._decomposition[:, 1:]

    @cached_property
    def _decomposition(self) -> Array:
        return decomposition(self.codes)

    def _network(self, fold: int, link: Array) -> tuple[Array, Array]:
        """Combine one fold's links, of shape (runs, rows, arms), into a base and effects."""
        link = np.tensordot(self.network_weights[fold], link - self.offsets[fold, :, None, None], 1)
        return link @ self._decomposition[:, 0], self.effects_in(link)


def blend_weights(task: Task, groups: Sequence[Array], folds: int) -> Array:
    """Weigh candidates for each additive term of the link, by one Newton step on the likelihood.

    Each group holds a term's held-out candidates, of shape (candidates, rows). The result has
    shape (folds, all candidates): weights are at least 0, and sum to 1 within a group.
    """
    member = np.eye(len(groups)).repeat([len(group) for group in groups], axis=1)
    even = (member / member.sum(axis=1, keepdims=True)).sum(axis=0)
    gradient, hessian = task.newton(even @ np.vstack(groups))
    centred = np.vstack([group - group.mean(axis=0) for group in groups])
    blends = np.empty((folds, len(centred)))
    for fold in range(folds):
        used = centred * (task.folds != fold)
        gram = (used * hessian) @ used.T
        gram += (_RIDGE + 1e-9 * np.trace(gram)) * np.eye(len(gram))
        root = np.linalg.cholesky(gram).T
        # The sums are held at 1 by adding them as equations with a very large weight.
        heavy = 1e3 * np.abs(root).max()
        weights, _ = nnls(
            np.vstack([root, heavy * member]),
            np.append(np.linalg.solve(root.T, used @ gradient), np.full(len(groups), heavy)),
            maxiter=100 * len(gram),
        )
        weights = weights + 1e-12
        blends[fold] = weights / (weights @ member.T @ member)
    return blends
