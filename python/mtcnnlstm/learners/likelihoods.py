"""The likelihoods that models are fitted by: a loss for networks, and its derivatives in NumPy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..core.arrays import Array
from ..data.observed import Counts, Events, FollowUp, Values
from ..numerics.families import DISPERSED, INFLATED
from ..numerics.risk_sets import RiskSets, accumulated, totals_between
from .network import losses, ops
from .network.heads import Head
from .network.ops import Tensor

# Single precision loses the likelihood's gradient beyond this.
_LOG_DISPERSION_RANGE = 8.0


@dataclass(frozen=True)
class Labels:
    """What a network is trained on: the two columns that a likelihood's `loss` reads.

    The network's output begins near `start`. The link is `shift + scale * output`.
    """

    value: Array
    auxiliary: Array | float = 1.0
    start: float = 0.0
    shift: float = 0.0
    scale: float = 1.0


class Outputs(NamedTuple):
    """One task's outputs for each member and row, and each member's log dispersion."""

    main: Tensor
    zero: Tensor | None
    log_dispersion: Tensor


@dataclass(frozen=True)
class Likelihood(ABC):
    """How a link is judged against observed values. Equal likelihoods share a compiled program."""

    # Whether its GLM has a dispersion to estimate.
    dispersed: ClassVar[bool] = False
    # Whether the link is the mean itself, and whether adding a constant to it changes nothing.
    identity_link: ClassVar[bool] = False
    free_origin: ClassVar[bool] = False

    @property
    def head(self) -> Head:
        """The outputs that it needs."""
        return Head()

    @abstractmethod
    def labels(self, observed: Any) -> Labels:
        """Return what a network is trained on."""

    @abstractmethod
    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        """Return the negative log-likelihood for each member and row."""

    @abstractmethod
    def derivatives(self, observed: Any, link: Array, weights: Array) -> tuple[Array, Array]:
        """Return the gradient and minus the Hessian of each row's log-likelihood in its `link`.

        All rows are present. Stacking and boosting take Newton steps with these.
        """

    def glm_derivatives(self, observed: Any, link: Array, weights: Array) -> tuple[Array, Array]:
        """Return the same for the likelihood of its GLM."""
        return self.derivatives(observed, link, weights)


@dataclass(frozen=True)
class Gaussian(Likelihood):
    """Squared error. The published networks take the values as they are."""

    standardise: bool = True

    dispersed = identity_link = True

    def labels(self, observed: Values) -> Labels:
        if not self.standardise:
            return Labels(observed.value)
        shift, scale = float(np.nanmean(observed.value)), float(np.nanstd(observed.value))
        return Labels((observed.value - shift) / scale, shift=shift, scale=scale)

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        return losses.gaussian(value, outputs.main)

    def derivatives(self, observed: Values, link: Array, weights: Array) -> tuple[Array, Array]:
        return observed.value - link, np.ones(len(link))


class Bernoulli(Likelihood):
    """A 0 or 1, whose link is the log odds."""

    def labels(self, observed: Values) -> Labels:
        share = (np.nansum(observed.value) + 0.5) / (observed.present.sum() + 1)
        return Labels(observed.value, start=float(logit(share)))

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        return losses.bernoulli(value, outputs.main)

    def derivatives(self, observed: Values, link: Array, weights: Array) -> tuple[Array, Array]:
        risk = expit(link)
        return observed.value - risk, risk * (1 - risk)


@dataclass(frozen=True)
class CountLikelihood(Likelihood):
    """One of the count families, whose link is the log rate."""

    family: str = "poisson"

    dispersed = True

    @property
    def head(self) -> Head:
        return Head(is_count=True, extra_zero=self.family in INFLATED)

    def labels(self, observed: Counts) -> Labels:
        rate = (np.nansum(observed.value) + 0.5) / observed.exposure[observed.present].sum()
        return Labels(observed.value, np.log(observed.exposure), float(np.log(rate)))

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        bounded = _LOG_DISPERSION_RANGE * ops.tanh(outputs.log_dispersion / _LOG_DISPERSION_RANGE)
        log_mean = ops.minimum(outputs.main + auxiliary, 30.0)
        return losses.count(
            value, log_mean, outputs.zero, bounded if self.family in DISPERSED else None
        )

    def derivatives(self, observed: Counts, link: Array, weights: Array) -> tuple[Array, Array]:
        residual, mean = self.glm_derivatives(observed, link, weights)
        # Quasi-likelihood with variance mean + excess * mean^2, by moments.
        squares = (residual**2 - observed.value) / (1 + mean) ** 2
        excess = max(weights @ squares / (weights @ (mean / (1 + mean)) ** 2), 0)
        return residual / (1 + excess * mean), mean / (1 + excess * mean)

    def glm_derivatives(self, observed: Counts, link: Array, weights: Array) -> tuple[Array, Array]:
        # Poisson's residuals sum to zero, so each arm's mean is right even if the model is wrong.
        mean = np.exp(link) * observed.exposure
        return observed.value - mean, mean


class Cox(Likelihood):
    """The partial likelihood, whose link is the log relative hazard."""

    free_origin = True

    def labels(self, observed: Events) -> Labels:
        # Only the order of times matters, and ranks keep it exactly in single precision.
        rank = RiskSets.of(observed.value).position
        return Labels(np.where(observed.present, rank, np.nan), observed.event)

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        return losses.cox(value, auxiliary, outputs.main, weight)

    def derivatives(self, observed: Events, link: Array, weights: Array) -> tuple[Array, Array]:
        relative, sets = np.exp(link), RiskSets.of(observed.value)
        baseline = np.cumsum(sets.hazard(weights * observed.event, weights * relative))
        expected = baseline[sets.position] * relative
        return observed.event - expected, expected


class DelayedCox(Likelihood):
    """The partial likelihood, in whose risk sets a row is only after its entry."""

    free_origin = True

    def labels(self, observed: FollowUp) -> Labels:
        exit, entry = RiskSets.of(np.append(observed.value, observed.entry)).position.reshape(2, -1)
        # One column holds both the rank of the entry and, as its sign, the event.
        signed = (entry + 1) * (2 * observed.event - 1)
        return Labels(np.where(observed.present, exit + 1, np.nan), signed)

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        event = ops.cast(auxiliary > 0, value.dtype)
        return losses.cox(value, event, outputs.main, weight, abs(auxiliary))

    def derivatives(self, observed: FollowUp, link: Array, weights: Array) -> tuple[Array, Array]:
        relative, (rows, times, at_risk) = np.exp(link), self._risk_sets(observed, link, weights)
        steps = weights[rows] / at_risk
        expected = relative * accumulated(observed.entry, observed.value, steps, times)
        return observed.event - expected, expected

    def log_likelihood(self, observed: FollowUp, link: Array, weights: Array) -> float:
        """Return the total over some rows that are all present."""
        rows, _, at_risk = self._risk_sets(observed, link, weights)
        return float(weights[rows] @ (link[rows] - np.log(at_risk)))

    def _risk_sets(self, observed: FollowUp, link: Array, weights: Array) -> tuple[Array, ...]:
        (rows, times), risks = observed.occurrences(), weights * np.exp(link)
        at_risk = totals_between(observed.entry, observed.value, risks, times)
        return rows, times, np.maximum(at_risk, risks[rows] + 1e-300)


class AndersenGill(DelayedCox):
    """The same for recurrent events, whose link is the log relative rate among the living.

    A network is given one count for each row, over the events that the average row would have had.
    """

    dispersed = True

    def labels(self, observed: FollowUp) -> Labels:
        seen, usual = observed.take(observed.present), np.ones(len(observed.value))
        flat = np.zeros(len(seen.value))
        usual[observed.present] = self.derivatives(seen, flat, flat + 1)[1]
        return Labels(np.where(observed.present, observed.event, np.nan), np.log(usual + 1e-9))

    def loss(self, outputs: Outputs, value: Tensor, auxiliary: Tensor, weight: Tensor) -> Tensor:
        return CountLikelihood().loss(outputs, value, auxiliary, weight)


def partial_likelihood(observed: Events) -> Likelihood:
    """Choose the one that suits some times to a first event."""
    return DelayedCox() if isinstance(observed, FollowUp) else Cox()
