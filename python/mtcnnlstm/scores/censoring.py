"""The hazards of censoring and of entry, given only those covariates that bear on an event.

No other covariate can bias the estimate, and one that decides censoring alone, as the year of entry
does under a common closing date, would give some rows enormous weights.
"""

import numpy as np

from ..core.arrays import Array, of_arm, some_rows
from ..core.rowwise import some_columns
from ..data.observed import Events, FollowUp
from ..features.basis import COSINES, Basis
from ..learners.glm import penalised_glm
from ..learners.likelihoods import partial_likelihood
from ..numerics.hazards import snapped
from ..numerics.ridge import FREE, Block, Terms
from ..numerics.risk_sets import RiskSets
from ..study.sample import Sample

_FEWEST_CENSORED = 10
# The chi-square that a covariate must contribute to the event's link.
_RELEVANT = 5.0
_MOST_ROWS = 20_000


def censoring_times(observed: Events, horizon: float) -> Events | None:
    """Return censoring as an event, or None if there is too little of it to model.

    Follow-up is cut at the horizon, since what ends it later has no bearing on the estimate.
    """
    time = snapped(observed.value, [horizon])
    censored = 1.0 * (observed.ends == 0) * (time < horizon)
    if isinstance(observed, FollowUp):
        censored *= observed.entry < time
    if censored.sum() < _FEWEST_CENSORED:
        return None
    # An event at the same time comes first, so that row was not at risk of censoring.
    entry = observed.entry if isinstance(observed, FollowUp) else np.empty(0)
    position = RiskSets.of(np.minimum(np.append(time, entry), horizon)).position
    order = np.where(observed.present, 2 * position[: len(time)] + censored, np.nan)
    if not np.any(entry >= 0):
        return Events(order, censored)
    return FollowUp(order, censored, np.fmin(2 * position[len(time) :] + 1, order), 0 * censored)


def entry_times(observed: Events, horizon: float) -> Events | None:
    """Return delayed entry as an event in reversed time, or None if there is too little of it."""
    if not isinstance(observed, FollowUp):
        return None
    exit = np.minimum(observed.value, horizon)
    late = 1.0 * (observed.entry >= 0) * (observed.entry < exit)
    if late.sum() < _FEWEST_CENSORED:
        return None
    reversed_exit = horizon - np.minimum(observed.entry, exit)
    return FollowUp(reversed_exit, late, np.nan_to_num(horizon - exit), 0 * late)


def censoring_link(
    basis: Basis,
    censoring: Events,
    event: Array,
    network: Array | None,
    sample: Sample,
    weights: Array,
    events: Array,
) -> Array:
    """Fit a Cox model of censoring or entry, and return each row's link in its own arm.

    `event` has the links of the event and any rivals, of which there were so many `events`, and
    `network` is a network's link of censoring. Only its projection on the relevant covariates is
    kept.
    """
    known = np.flatnonzero(censoring.present & (weights > 0))
    rows = known[some_rows(len(known), _MOST_ROWS)]
    assigned, coding = sample.assigned, sample.coding
    ones, arms = np.ones((len(assigned), 1)), coding.centred(assigned)[:, : coding.modified]
    owners = np.append(np.arange(len(basis.scales)), basis.curved.repeat(COSINES + 1))
    columns = np.hstack([basis.linear[rows], basis.curves[rows]], dtype=float)
    columns -= columns.mean(axis=0)
    slopes = _projected(np.column_stack([columns, of_arm(arms, assigned[rows])]), event[rows])
    relevant, owned = (
        np.full(len(basis.scales), False),
        owners[:, None] == np.arange(len(basis.scales)),
    )
    for count, own in zip(events, slopes[: len(owners)].T, strict=True):
        relevant |= count * ((columns * own) @ owned).var(axis=0) > _RELEVANT
    offset = np.zeros(len(assigned))
    if network is not None and relevant.any():
        smooth = some_columns(basis.curves, np.flatnonzero(relevant[owners[len(relevant) :]]))
        parts = ones, basis.linear[:, relevant], smooth
        both = Terms([Block(each, 1, by_arm=coding.by_arm) for each in parts])
        offset = both.predict(
            _projected(both.matrix(rows, assigned[rows]), network[rows]), assigned
        )
    linear = np.column_stack([event - event.mean(axis=0), basis.linear[:, relevant]])
    terms = Terms(
        [
            Block(ones, FREE),
            Block(ones, 0.01, by_arm=arms),
            Block(linear, 10, 1),
            Block(linear, 100, 1, by_arm=arms),
        ]
    )
    design = terms.matrix(rows, assigned[rows])
    fitted = penalised_glm(
        partial_likelihood(censoring),
        censoring.take(rows),
        terms,
        design,
        weights[rows],
        offset=offset[rows],
    ).coefficients
    link = offset + terms.predict(fitted, assigned)
    return link - link[rows].mean()


def _projected(columns: Array, values: Array) -> Array:
    gram = columns.T @ columns + 1e-3 * len(columns) * np.eye(columns.shape[1])
    return np.linalg.solve(gram, columns.T @ (values - values.mean(axis=0)))
