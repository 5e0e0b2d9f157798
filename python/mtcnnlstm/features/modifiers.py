"""The terms through which a regression lets the covariates modify an effect."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .basis import Basis, cosines
from .default import RAMP_SCALE

_MOST_PAIRED, _COSINES, _BOUND = 12, 2, 4
# The prior odds of a line, a curve, a step and a product, each shared among its kind.
_ODDS = (1.0, 0.5, 0.3, 0.3)


@dataclass(frozen=True)
class ModifierTerms:
    """A constant, and then lines, curves, soft steps and products of the default model's inputs.

    Attributes
    ----------
    linear, scales
        The inputs that enter as lines, and their multipliers. The first twelve form products.
    curved
        The number of those that also have curves, and a step at each of their `ramps`.
    """

    linear: Array
    scales: Array
    curved: int
    ramps: int

    @classmethod
    def of(cls, basis: Basis, ramps: int) -> ModifierTerms:
        """Take the basis's modifiers, with the main numeric ones first."""
        curved = basis.curved[np.isin(basis.curved, basis.modifiers)]
        linear = np.append(curved, np.setdiff1d(basis.modifiers, curved))
        return cls(linear, basis.scales[linear], len(curved) if ramps else 0, max(ramps, 1))

    def matrix(self, inputs: dict[str, Array]) -> Array:
        """Return the terms of some rows."""
        # Rows run along the last axis here, so that columns are picked and joined as whole runs.
        lines = inputs["linear"].T[self.linear] * self.scales[:, None]
        steps = inputs["ramps"].transpose(1, 2, 0)[:, self.linear[: self.curved]]
        rises = np.diff(cosines(np.linspace(0, 1, self.ramps + 1), _COSINES), axis=0)
        curves = np.tensordot((rises / np.arange(1, _COSINES + 1)).T / RAMP_SCALE, steps, 1)
        bounded, (first, second) = lines[:_MOST_PAIRED].clip(-_BOUND, _BOUND), self._pairs
        ones, products = np.ones(lines.shape[1]), bounded[first] * bounded[second]
        return np.vstack([ones, lines, *curves, *(2 / RAMP_SCALE * steps), products]).T

    def groups(self, directions: int = 1) -> tuple[Array, Array]:
        """Group the terms after the constant, each in so many `directions`, for `single_effects`.

        Of several, the last is that of the average effects, and the others are the codes. A group
        is equally likely to scale all the effects, to modify one, and to modify each apart.
        """
        groups, prior = self._groups()
        if directions == 1 or not len(groups):
            return groups, prior
        size, codes = groups.max() * directions, directions - 1
        alone = np.minimum(groups * directions + np.arange(directions)[:, None, None], size)
        single = groups[:, 1] == groups.max()
        parts = [np.vstack(alone), groups[single, :1] * directions + np.arange(codes)]
        width = max(codes, 1 + _COSINES)
        padded = [
            np.pad(part, [(0, 0), (0, width - part.shape[1])], constant_values=size)
            for part in parts
        ]
        prior = np.concatenate([np.tile(prior, codes) / codes, prior, prior[single]])
        return np.vstack(padded), prior / prior.sum()

    def _groups(self) -> tuple[Array, Array]:
        """A curve includes its line."""
        lines, curved = len(self.linear), np.arange(self.curved)
        counts = np.array([lines, self.curved, self.curved * self.ramps, len(self._pairs[0])])
        first_step = lines + _COSINES * self.curved
        size = first_step + counts[2:].sum()
        groups = np.full((counts.sum(), 1 + _COSINES), size)
        groups[:, 0] = np.concatenate([np.arange(lines), curved, np.arange(first_step, size)])
        groups[lines + curved, 1:] = lines + curved[:, None] + self.curved * np.arange(_COSINES)
        prior = np.repeat(_ODDS / np.maximum([lines, lines, *counts[2:]], 1), counts)
        return groups, prior / (prior.sum() or 1)

    @property
    def _pairs(self) -> tuple[Array, ...]:
        return np.triu_indices(min(len(self.linear), _MOST_PAIRED), 1)
