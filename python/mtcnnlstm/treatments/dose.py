"""A dose. Models are smooth over a grid of doses, and straight between its points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..core.arrays import Array, of_arm
from ..core.errors import InputError, listing
from ..data.columns import column, numbers, refuse_extreme_units, refuse_rows
from ..data.observed import Values
from ..features.coding import Coding
from ..learners.likelihoods import Gaussian, Likelihood
from .base import DOSE, Contrasts, Treatment, refuse_gaps

_POINTS = 25
# The least dose gets a step of its own if it holds this share of the rows.
_MASS = 0.1
# So few doses each have a mean of their own, if each has so many rows.
_FEW, _FEWEST_ROWS = 6, 10
# The SDs of the codes of the line, and of the bends that covariates may modify.
_LINE, _BENDS = 0.5, (0.35, 0.25)
# The prior SD of a spline's first bend, among the doses that are not in either tail.
_PRIOR, _TAIL = 0.125, 0.05
# A dose may have been kept in single precision, or copied from a message.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Dose:
    """A treatment that is an amount.

    `dose_response` gives the mean outcome had everybody had each dose, and `ate` the slope of that
    curve. Doses may be skewed or negative, have a mass at zero, or take few values.

    Parameters
    ----------
    name
        A column of numbers.

    Examples
    --------
    >>> from mtcnnlstm import Continuous, fit_mtcnnlstm
    >>> fit = fit_mtcnnlstm(study.data, Continuous("y1"), Dose("x1"), ["x2", "z"], seed=1)
    >>> fit.dose_response(at=[-1, 0, 1])["dose"].tolist()
    [-1.0, 0.0, 1.0]
    >>> fit.cate(study.data.head(2), doses=(0, 1)).shape
    (2, 1)
    """

    name: str

    def learn(self, data: pd.DataFrame, weights: Array) -> tuple[DoseGrid, Array]:
        """Lay a grid over the doses of the rows that have weight, and place each row on it."""
        doses = numbers(column(data, self.name))
        refuse_gaps(np.isnan(doses), self.name)
        refuse_extreme_units(self.name, doses)
        distinct, counts = _tallied(doses[weights > 0])
        if len(distinct) < 2:
            raise InputError(f"The dose '{self.name}' is the same in all rows. Check the column.")
        mass = int(counts[0] >= _MASS * counts.sum() and len(distinct) > _FEW)
        scale = np.append(np.zeros(mass), _even_scale(distinct[mass:], counts[mass:]))
        kept = _spaced(scale, mass)
        points = distinct[kept]
        assigned = np.interp(doses, points, np.arange(len(points)))
        shares, slope = _shares_and_slope(points, assigned, weights)
        few = len(distinct) <= _FEW and counts.min() >= _FEWEST_ROWS
        coding = _coding(points, scale[kept], shares, mass, few)
        return DoseGrid(
            self.name, points, shares, slope, coding, len(kept) == len(distinct)
        ), assigned


@dataclass(frozen=True, eq=False)
class DoseGrid(Treatment):
    """The doses at which outcomes are modelled.

    Attributes
    ----------
    points, shares
        The grid, and the share of the study that is near each point.
    slope
        The weights of a curve's values there in its least-squares slope over the study's doses.
    exact
        Whether every dose that was given is a point.
    """

    points: Array
    shares: Array
    slope: Array
    codes: Coding
    exact: bool

    @property
    def design(self) -> str:
        return DOSE

    @property
    def coding(self) -> Coding:
        return self.codes

    @property
    def description(self) -> str:
        return f"Dose '{self.name}': from {self.points[0]:.6g} to {self.points[-1]:.6g}"

    @property
    def mean(self) -> float:
        """The study's mean dose."""
        return float(self.shares @ self.points)

    @property
    def usual_doses(self) -> Array:
        """The doses that a curve shows by default: all, if they are few."""
        if self.exact:
            return self.points
        ends = np.interp([0.01, 0.99], self.shares.cumsum() - self.shares / 2, self.points)
        return np.linspace(ends[0], ends[1], _POINTS)

    def doses_of(self, assigned: Array) -> Array:
        """Return the doses of some rows."""
        return of_arm(self.points, assigned)

    def placed(self, doses: Any, argument: str) -> Array:
        """Place a user's doses on the grid, and refuse any outside it."""
        values, (low, high) = np.ravel(doses), self.points[[0, -1]]
        if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
            raise InputError(f"{argument} must be numbers, as '{self.name}' is, not {doses!r}.")
        slack = _ROUNDING * (high - low)
        if len(outside := values[(values < low - slack) | (values > high + slack)]):
            raise InputError(
                f"The study gave doses of '{self.name}' from {low:.8g} to {high:.8g}, and says "
                f"nothing about {listing(f'{each:g}' for each in np.unique(outside))}. Keep "
                f"{argument} within that range."
            )
        return np.interp(values, self.points, np.arange(len(self.points)))

    def weights_at(self, doses: Any, argument: str) -> Array:
        """Return the weights of a curve's points in its value at each of a user's doses."""
        return of_arm(np.eye(len(self.points)), self.placed(doses, argument))

    def arms_in(self, series: pd.Series, remedy: str) -> Array:
        doses = numbers(series)
        refuse_rows(np.isnan(doses), series.name, "is missing", remedy)
        return self.placed(doses, f"column '{series.name}'")

    def position(self, arm: object) -> float:
        if np.size(np.asarray(arm)) != 1:
            raise InputError(f"`arm` must be one dose, not {arm!r}.")
        return float(self.placed(arm, "`arm`")[0])

    def strata(self, assigned: Array) -> Array:
        return 1 * (self.doses_of(assigned) > self.mean)

    @property
    def stratum_names(self) -> Sequence[str]:
        return "lower doses", "higher doses"

    def phrase(self, stratum: int) -> str:
        return f"group with doses {('up to', 'above')[stratum]} the mean ({self.mean:.4g})"

    def assignment(self, assigned: Array) -> list[tuple[Likelihood, Values]]:
        codes = of_arm(self.codes.values[:, : self.codes.modified] @ self.codes.modelled, assigned)
        return [(Gaussian(), Values(code)) for code in codes.T]

    def contrasts(self, pairs: str = "reference") -> Contrasts:
        if pairs != "reference":
            raise InputError("`pairs` is for a fit with arms. For a dose, see dose_response().")
        return Contrasts.single(self.slope, f"{self.description}; effects are per unit")

    def chosen(self, arm: object = None, doses: Any = None) -> Contrasts:
        if arm is not None:
            raise InputError("A dose has no `arm` to compare. Give two `doses`, low and high.")
        if doses is None:
            return self.contrasts()
        if np.shape(doses) != (2,):
            raise InputError(f"`doses` must be two numbers, low and high, not {doses!r}.")
        low, high = self.weights_at(doses, "`doses`")
        return Contrasts.single(
            high - low, "Dose '{}': {:g} against {:g}".format(self.name, *np.flip(doses))
        )

    def contrast_influence(self, means: Array, assigned: Array, weights: Array) -> Array:
        """The slope of a bent curve depends on which doses were drawn."""
        centred = self.points - self.mean
        bends = means - (means @ self.shares)[:, None] - np.outer(means @ self.slope, centred)
        leverage = weights * of_arm(centred, assigned)
        return (
            leverage[:, None] * of_arm(bends.T, assigned) / (leverage @ of_arm(centred, assigned))
        )

    def resampled(self, assigned: Array, weights: Array) -> Treatment:
        return replace(self, slope=_shares_and_slope(self.points, assigned, weights)[1])

    def checked_target(self, target: Any) -> str:
        if not isinstance(target, str) or target != "all":
            raise InputError(
                f"A dose's effects are averaged over all rows, and not over `target` {target!r}. "
                "Leave it out, or use `by`."
            )
        return target


def _shares_and_slope(points: Array, assigned: Array, weights: Array) -> tuple[Array, Array]:
    def near_each(values: Array) -> Array:
        below, part = assigned.astype(int), assigned % 1
        both = np.append(below, below + 1), np.append(values * (1 - part), values * part)
        return np.bincount(*both, len(points) + 1)[:-1]

    shares = near_each(weights) / weights.sum()
    centred = points - shares @ points
    slope = near_each(weights * of_arm(centred, assigned))
    return shares, slope / (slope @ centred)


def _tallied(doses: Array) -> tuple[Array, Array]:
    """Count the distinct doses. Those that differ by rounding error are one."""
    distinct, counts = np.unique(doses, return_counts=True)
    starts = np.flatnonzero(np.diff(distinct, prepend=-np.inf) > 1e-9 * np.ptp(distinct))
    return distinct[starts], np.add.reduceat(counts, starts)


def _even_scale(distinct: Array, counts: Array) -> Array:
    """Mix the doses, their ranks and their normal scores, on 0 to 1.

    On this scale a curve may bend most where the rows are, and one far dose does not stretch it.
    """
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    return np.mean([(each - each[0]) / np.ptp(each) for each in (distinct, ranks, ndtri(ranks))], 0)


def _spaced(scale: Array, mass: int) -> Array:
    """Choose some of the distinct doses, evenly along their `scale`."""
    if len(scale) <= _POINTS:
        return np.arange(len(scale))
    steps = np.arange(_POINTS - mass)
    nearest = np.interp(steps / steps[-1], scale[mass:], np.arange(mass, len(scale))).round()
    # Each takes a dose of its own, so that all grids are one size and share a compiled network.
    skipped = np.minimum(np.maximum.accumulate(nearest - steps), len(scale) - len(steps))
    return np.append(np.arange(mass), skipped + steps).astype(int)


def _coding(points: Array, scale: Array, shares: Array, mass: int, few: bool) -> Coding:
    """Code a line, any step at the least dose, and the bends of a smoothing spline.

    The codes are uncorrelated in the study. The bends are the Demmler-Reinsch basis of the sum of
    two priors: for a curve that is smooth in the dose, and for one that is smooth along `scale`.
    """
    line = (points - points[0]) / np.ptp(points)
    free = np.column_stack([np.ones(len(points)), line, points > points[0]])[:, : 2 + mass]
    root, count = _root(shares), len(points) - free.shape[1]
    basis, triangle = np.linalg.qr(root * free)
    basis *= np.sign(np.diag(triangle))
    prior = root * np.hstack([_spline_prior(each, free, shares) for each in (line, scale)])
    bends, sizes, _ = np.linalg.svd(prior - basis @ (basis.T @ prior))
    bends = bends[:, :count] * np.sign(np.exp(3 * scale) @ bends[:, :count] + 1e-300)
    sds = np.maximum(sizes[:count] * _PRIOR, 1e-5)
    later = [_BENDS[-1]] * count if few else sds[len(_BENDS) :] / sds[:1] * _BENDS[-1]
    scales = np.append(_BENDS, later)[:count]
    values = np.hstack([basis[:, 1:] * _LINE, bends * scales]) / root
    modified = 1 + mass + min(len(_BENDS), count)
    # A skewed dose is predicted poorly, so its first model is of the even scale.
    modelled, codes = np.eye(modified), values[:, :modified]
    modelled[:, 0] = (shares * scale) @ codes / (shares @ codes**2)
    return Coding(values, modified, np.empty(0) if few else sds / scales, modelled)


def _spline_prior(along: Array, free: Array, shares: Array) -> Array:
    """Return a cubic spline's terms, at a scale that a long tail of doses does not change."""
    hinges = np.maximum(along[:, None] - along[:-1], 0) * np.sqrt(np.diff(along))
    ends = np.append(0, shares.cumsum()).clip(_TAIL, 1 - _TAIL * (1 - shares[0]))
    terms, root = np.column_stack([along, hinges]), _root(np.diff(ends))
    bends = root * (terms - free @ np.linalg.lstsq(root * free, root * terms, rcond=None)[0])
    return terms / (np.linalg.norm(bends, 2) + 1e-12)


def _root(shares: Array) -> Array:
    return np.sqrt(shares + 1e-3 / len(shares))[:, None]
