"""Set up an outcome's adjustment: its terms, its weights, and what it estimates afresh."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, own_arm, some_rows
from ..features.basis import Basis
from ..features.coding import decomposition
from ..inference.estimates import effective_weights
from ..learners.regression import Candidates
from ..learners.tasks import Task
from ..numerics.ridge import Block, Terms
from .balancing import Balancing, Start
from .residuals import Residuals
from .terms import Selection, covariate_blocks, group_blocks, mean_blocks, selection_blocks

_PRIOR_ROWS, _MOST_ROWS = 20, 20_000
# Half of a pattern is trusted when its mean square is this many times its jackknife variance.
_AGREED = 8


@dataclass(frozen=True)
class Adjustment:
    """What the adjustment of one outcome is built from.

    Attributes
    ----------
    task, candidates
        Of the outcome.
    selection_share
        The network's weight in the propensity.
    """

    task: Task
    candidates: Candidates
    basis: Basis
    selection: Selection
    selection_share: float

    def learn(
        self, residuals: Residuals, groups: Array | None = None, like: Balancing | None = None
    ) -> Balancing:
        """Fit it to the default estimand's residuals. `groups` numbers each row's, or is -1.

        With `like`, it takes that one's penalties and doubt, and learns neither.
        """
        task, candidates, codes = self.task, self.candidates, self.selection.modified
        residual = residuals.excess(task.assigned)
        weights = effective_weights(residual, task.weights, task.clusters)
        residual, scale = np.nan_to_num(residual), task.labels.scale
        derivative = np.average(own_arm(residuals.derivative[..., 0], task.assigned), 0, weights)
        noise = np.average(residual**2, weights=weights)
        information = min((derivative * scale) ** 2 / (noise + 1e-300), 1e6)
        if groups is not None:
            # The rows that belong to no group form a last one.
            groups = np.where(groups < 0, groups.max() + 1, groups)
            if task.likelihood.dispersed:
                weights = _by_precision(weights, residual, groups)
        link = candidates.link
        departure = self._effects(link - link.mean(axis=0)) @ codes.T
        known, nonlinear = int(task.observed.present.sum()), candidates.share * self.selection_share
        blocks = [
            *mean_blocks(self.selection, groups, information * (not task.likelihood.identity_link)),
            *selection_blocks(self.selection, groups, candidates.share),
            *covariate_blocks(self.basis, codes, known, information, nonlinear),
            *group_blocks(self.basis, groups),
            Block(departure[..., None] * (information**0.5 / scale), 20),
        ]
        suspect, doubt = self._suspect_effect() if candidates.share else (0.0, 0.0)
        doubt, penalties = (doubt, None) if like is None else (like.start.doubt, like.penalties)
        regression = candidates.regression - candidates.regression.mean(axis=0)
        replaced = regression + candidates.share * (doubt * suspect - regression)
        if task.coding.ordered:  # The mean curve is penalised, so it is estimated afresh too.
            replaced += link.mean(axis=0) - link.mean()
        start = Start(replaced, candidates.optimism(task.folds), doubt)
        return Balancing.learn(Terms(blocks), start, residuals, task, weights, penalties)

    def _effects(self, link: Array) -> Array:
        return link @ decomposition(self.selection.codes)[:, 1 : 1 + self.task.coding.modified]

    def _suspect_effect(self) -> tuple[Array, float]:
        """Return the network's link as its effects follow selection, and how far folds disagree.

        Where only one arm is seen, a network can pass a bend in the outcome off as an effect.
        """
        sieves, folds, codes = self.selection.sieves, self.task.folds, self.selection.modified
        rows, networks = some_rows(len(folds), _MOST_ROWS), self.candidates.networks
        effects, fitted, suspect = self._effects(networks[:, rows]), [], []
        # A single member holds each row's prediction by its own fold's network.
        parts = [slice(None)] if len(networks) > 1 else np.unique(folds)[:, None] == folds[rows]
        for sieve, effect in zip(sieves, effects.T, strict=True):
            terms = sieve[rows]
            slopes = np.hstack([_slopes(terms[own], effect[own]) for own in parts])
            fitted.append(_centred(terms) @ slopes)
            suspect.append(Terms([Block(sieve, 0)]).predict(slopes.mean(axis=1), folds))
        links = np.stack(fitted, axis=2) @ codes.T
        signal, noise = np.mean(links.mean(axis=1) ** 2), (links.shape[1] - 1) * links.var(1).mean()
        agreement = signal / (_AGREED * noise + 1e-3 * signal + 1e-300)
        return _centred(np.transpose(suspect)) @ codes.T, 1 / (1 + agreement**4)


def _slopes(terms: Array, values: Array) -> Array:
    terms = _centred(terms)
    return np.linalg.pinv(terms.T @ terms, 1e-12, hermitian=True) @ (terms.T @ _centred(values))


def _centred(values: Array) -> Array:
    return values - values.mean(0, float)


def _by_precision(weights: Array, residual: Array, groups: Array) -> Array:
    """Weigh each group by its precision, so that a noisy one does not disturb a quiet one."""
    squares, sizes = np.bincount(groups, weights * residual**2), np.bincount(groups, weights)
    # Small groups borrow from the typical group, on a log scale so that none dominates it.
    variances = squares / np.maximum(sizes, 1e-300)
    logs = np.log(np.maximum(variances, 1e-6 * variances.max() + 1e-300))
    logs = (logs - np.average(logs, weights=sizes)) * sizes / (sizes + _PRIOR_ROWS)
    weighted = weights * np.exp(-logs)[groups]
    return weighted * weights.sum() / weighted.sum()
