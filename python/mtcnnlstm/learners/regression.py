"""The GLM that every network has to beat, and the weight that the network earns."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, chunks, own_arm, some_rows
from ..features.basis import Basis
from ..features.default import expanded
from ..inference.estimates import effective_weights, totals
from ..numerics.ridge import FREE, Block, Terms
from .glm import fold_glms
from .tasks import Task

MOST_ROWS = 40_000
# The network has all the weight once its held-out gain is this many standard errors.
# Average effects ask for more, since the adjustment mends most of what a GLM misses.
_DECISIVE, _DECISIVE_FOR_AVERAGES = 0.2, 2.0
_CHUNK = 8192
# Beyond this share of the rows, the covariates' columns could fit the noise.
NARROW = 0.9


def linear_blocks(basis: Basis, known: int, penalty: float, prior_df: float) -> list[Block]:
    """List the common and the rare columns, for an outcome that is `known` in so many rows.

    They get the given prior unless they are too many. Then the rows can hardly tell them from the
    noise, so the prior is firm: the common ones together explain three times as much as it.
    """
    common = basis.linear[:, ~basis.rare] if basis.rare.any() else basis.linear
    rare = basis.linear[:, basis.rare]
    given, most = (penalty, prior_df), NARROW * known
    return [
        Block(common, *(given if common.shape[1] <= most else (common.shape[1] / 3, 10))),
        Block(rare, *(given if len(basis.rare) <= most else (10, 1))),
    ]


@dataclass(frozen=True)
class Regression:
    """Ridge GLMs on the covariates as given, with the treatment and its interactions.

    There is one for each fold, which never saw that fold, and a last one on all rows.

    Attributes
    ----------
    intercepts : (models, arms)
    slopes : (models, inputs)
        Of the standardised covariates.
    interactions : (models, inputs, codes)
        Of the model's linear inputs times the `codes`.
    codes : (arms, codes)
        The centred codes whose effects the covariates may modify.
    limits : (2,)
        The range of the link, beyond which an exponential would run away.
    """

    intercepts: Array
    slopes: Array
    interactions: Array
    codes: Array
    limits: Array

    @classmethod
    def learn(cls, task: Task, basis: Basis, folds: int) -> Regression:
        """Fit it to the rows where the outcome is known, with any number of `folds`."""
        known = np.flatnonzero(task.observed.present)
        rows = known[some_rows(len(known), MOST_ROWS)]
        task, basis = task.take(rows), basis.take(rows)
        codes, ones = task.coding.centred(task.assigned), np.ones((len(rows), 1))
        codes, (free, smooth) = codes[:, : task.coding.modified], task.coding.main_effects(codes)
        if not task.given_treatment:
            codes, free, smooth = codes[:, :0], free[:, :0], smooth[:, :0]
        terms = Terms(
            [
                Block(ones, FREE),
                Block(ones, 0.01, by_arm=free),
                Block(ones, 1, 1, by_arm=smooth),
                *linear_blocks(basis, len(rows), 10, 1),
                Block(basis.modifying, 500, 1, by_arm=codes),
            ]
        )
        design = terms.matrix(slice(None), task.assigned)
        weights = effective_weights(task.labels.value, task.weights, task.clusters)
        trains = [task.folds != fold for fold in range(folds)]
        fitted = fold_glms(task.likelihood, task.observed, terms, design, weights, trains)
        if task.likelihood.free_origin:
            fitted[:, 0] -= fitted @ design.mean(axis=0)
        intercepts = (
            fitted[:, terms.membership < 3] @ np.hstack([np.ones((len(free), 1)), free, smooth]).T
        )
        slopes = np.zeros((len(fitted), len(basis.scales)))
        slopes[:, np.argsort(basis.rare, kind="stable")] = fitted[
            :, np.isin(terms.membership, (3, 4))
        ]
        interactions = np.zeros((*slopes.shape, codes.shape[1]))
        shape = len(fitted), codes.shape[1], len(basis.modifiers)
        interactions[:, basis.modifiers] = (
            fitted[:, terms.membership == 5].reshape(shape).swapaxes(1, 2)
        )
        link = design @ fitted[-1]
        margin = np.inf if task.likelihood.identity_link else 1 + np.ptp(intercepts[-1])
        return cls(
            intercepts,
            slopes * basis.scales,
            interactions * basis.scales[:, None],
            codes,
            np.array([link.min() - margin, link.max() + margin]),
        )

    def predict(self, model: int, inputs: Array) -> Array:
        """Return one model's link under each arm, from the default model's linear inputs."""
        inputs = inputs[:, : self.slopes.shape[1]].astype(float)
        base, effect = expanded(inputs) @ self.slopes[model], inputs @ self.interactions[model]
        link = self.intercepts[model] + base[:, None] + effect @ self.codes.T
        return np.clip(link, *self.limits)

    def fitted(self, basis: Basis, models: Array) -> Array:
        """Predict the rows of the fit, each by the model with its number."""
        link = np.empty((len(models), len(self.codes)))
        for model in np.unique(models):
            rows = np.flatnonzero(models == model)
            for part in chunks(len(rows), _CHUNK):
                link[rows[part]] = self.predict(model, basis.inputs(rows[part]))
        return link


def network_gains(task: Task, network: Array, regression: Array, folds: int) -> Array:
    """Return the network's gain as judged without each fold, and last as judged on all rows.

    The two links are held out. The gain is in log-likelihood, over its own standard error.
    """
    known = task.observed.present
    task = task.take(known)
    ours, theirs = (own_arm(link[known], task.assigned) for link in (network, regression))
    # The midpoint rule for the integral of the gradient, which is exact for least squares.
    gradient, _ = task.newton((ours + theirs) / 2)
    gains, standardised = gradient * (ours - theirs), []
    for judges in [*(task.folds != fold for fold in range(folds)), True]:
        weights = task.weights * judges
        gain = np.sum(gains * judges)
        deviations = totals(gains * judges - gain * weights / weights.sum(), task.clusters)
        standardised.append(gain / (np.linalg.norm(deviations) + 1e-300))
    return np.array(standardised)


@dataclass(frozen=True)
class Candidates:
    """What average effects start from: a task's two links for the rows of the fit.

    Attributes
    ----------
    share
        The network's weight.
    regression : (rows, arms)
        The GLM on all rows, which does not depend on the seed.
    networks : (members, rows, arms)
        Each fold's network on every row; or as one member, each row's held-out network.
    """

    share: float
    regression: Array
    networks: Array

    @classmethod
    def compare(
        cls, task: Task, basis: Basis, networks: Array
    ) -> tuple[Candidates, Regression, Array]:
        """Fit the GLM beside the networks. Also return it, and each fold's share of its network."""
        folds = int(task.folds.max()) + 1
        model = Regression.learn(task, basis, folds)
        links = held_out(networks, task.folds), model.fitted(basis, task.folds)
        gains = network_gains(task, *links, folds)
        share = np.clip(gains[-1] / _DECISIVE_FOR_AVERAGES, 0, 1)
        kept = networks if share else np.zeros((1, *networks.shape[1:]))
        everywhere = model.fitted(basis, np.full(len(task.folds), folds))
        return (
            cls(float(share), everywhere, kept.astype(float, copy=False)),
            model,
            np.clip(gains[:-1] / _DECISIVE, 0, 1),
        )

    @property
    def network(self) -> Array:
        """The networks' part of the link. Their mean is far less random than any one of them."""
        return self.share * self.networks.mean(axis=0)

    @property
    def link(self) -> Array:
        """The blend of the two."""
        return self.network + (1 - self.share) * self.regression

    def optimism(self, folds: Array) -> Array:
        """Return what the link gains over one whose network never saw the row."""
        return self.network - self.share * held_out(self.networks, folds)

    def without(self, member: int) -> Candidates:
        """Put the mean of the other folds' networks in place of one, if there are several."""
        if len(self.networks) == 1:
            return self
        networks = self.networks.copy()
        networks[member] = np.delete(networks, member, axis=0).mean(axis=0)
        return Candidates(self.share, self.regression, networks)


def held_out(networks: Array, folds: Array) -> Array:
    """Pick each row's prediction by the member that never saw it."""
    return networks[0] if len(networks) == 1 else networks[folds, np.arange(len(folds))]
