"""What a learner is asked to predict, and what it predicts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..data.observed import Values
from ..features.coding import Coding
from .likelihoods import Labels, Likelihood


@dataclass(frozen=True)
class Prediction:
    """A model's output under each arm: arrays of shape (rows, arms).

    Attributes
    ----------
    link
        The mean, log odds, log rate or log relative hazard.
    zero
        The log odds of a count's extra zero.
    calibration
        What an outcome needs beside them, such as a baseline hazard.
    rivals : (rows, arms, rivals)
        The links of the other outcomes whose events prevent this one's.
    """

    link: Array
    zero: Array | None = None
    calibration: Mapping[str, Any] = field(default_factory=dict)
    rivals: Array | None = None

    @property
    def links(self) -> Array:
        """The link and then any rivals', along a last axis."""
        own = self.link[..., None]
        return own if self.rivals is None else np.concatenate([own, self.rivals], axis=-1)

    def take(self, rows: Any) -> Prediction:
        """Keep some rows, or index any axes before them."""
        zero, rivals = (None if each is None else each[rows] for each in (self.zero, self.rivals))
        return replace(self, link=self.link[rows], zero=zero, rivals=rivals)

    @classmethod
    def merged(cls, merge: Callable[[list], Array], parts: Sequence[Prediction]) -> Prediction:
        """Combine several predictions, array by array."""
        zero = None if parts[0].zero is None else merge([part.zero for part in parts])
        rivals = None if parts[0].rivals is None else merge([part.rivals for part in parts])
        return cls(merge([part.link for part in parts]), zero, rivals=rivals)


def averaged(models: Sequence[Sequence[Prediction]]) -> list[Prediction]:
    """Average several models' predictions of each outcome."""
    return [
        Prediction.merged(lambda parts: np.mean(parts, axis=0), task)
        for task in zip(*models, strict=True)
    ]


@dataclass(frozen=True)
class Task:
    """Something to predict from the covariates and, if `given_treatment`, from the arm."""

    likelihood: Likelihood
    observed: Values
    coding: Coding
    assigned: Array
    weights: Array
    folds: Array
    clusters: Array | None = None
    given_treatment: bool = True

    @cached_property
    def labels(self) -> Labels:
        """What a network is trained on."""
        return self.likelihood.labels(self.observed)

    def take(self, rows: Array) -> Task:
        """Keep some rows."""
        parts = self.assigned[rows], self.weights[rows], self.folds[rows]
        clusters = None if self.clusters is None else self.clusters[rows]
        observed = self.observed.take(rows)
        return Task(self.likelihood, observed, self.coding, *parts, clusters, self.given_treatment)

    def held_out(self, values: Array) -> Array:
        """From (..., folds, rows), pick each row's value by the fold that never saw it."""
        return values[..., self.folds, np.arange(len(self.folds))]

    def newton(self, link: Array) -> tuple[Array, Array]:
        """Return each row's weighted gradient and minus the Hessian of the log-likelihood.

        They are divided by the dispersion, so that gains are on the scale of a chi-square.
        """
        gradient, hessian = self.likelihood.derivatives(self.observed, link, self.weights)
        dispersion = (self.weights @ gradient**2) / (self.weights @ hessian + 1e-300)
        factor = self.weights / (dispersion + 1e-300)
        return factor * gradient, factor * hessian

    def signal_to_noise(self, link: Array) -> float:
        """Return the variance of `link` over that of one row's noise."""
        _, hessian = self.newton(link)
        centred = link - hessian @ link / (hessian.sum() + 1e-300)
        return float(hessian @ centred**2 / self.weights.sum())
