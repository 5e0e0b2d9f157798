"""Simulated follow-up with a binary confounder x, its true risks, and the product-limit estimate.

Hazards are constant. If they are `crossing`, those of x = 1 come late, and the others early.
"""

import numpy as np
import pandas as pd


def rates(x, z):
    """Of the event, and of its rival."""
    return 0.3 * np.exp(1.0 * x - 0.6 * z), 0.15 * np.exp(0.8 * x + 0.3 * z)


def power(x, crossing):
    return np.where(x, 2.0, 0.6) if crossing else 1.0 + 0 * x


def people(rng, n, crossing, censoring):
    x = rng.binomial(1, 0.5, n)
    z = rng.binomial(1, 0.3 + 0.4 * x)
    rate = 0.1 * censoring * np.exp(1.2 * x + 0.4 * z) + 1e-9
    return x, z, (rng.exponential(size=n) / rate) ** (1 / power(x, crossing == "following"))


def first_events(n, seed=0, late=False, digits=8, crossing=None):
    """With `late` entry, each row's is drawn again until it comes before the row's exit."""
    rng = np.random.default_rng(seed)
    x, z, _ = people(rng, n, None, 1)
    entry, time, status = np.zeros((3, n))
    while (unseen := np.flatnonzero((time <= entry) & ((entry > 0) | (time == 0)))).size:
        own, arm, size = x[unseen], z[unseen], len(unseen)
        times = (rng.exponential(size=(2, size)) / rates(own, arm)) ** (
            1 / power(own, crossing == "events")
        )
        odd = 1 / power(own, crossing == "following")
        start = bool(late) * (rng.random(size) < 0.4 + 0.4 * own) * rng.random(size) ** odd
        lost = start + (rng.exponential(size=size) / (0.1 * np.exp(1.2 * own + 0.4 * arm))) ** odd
        entry[unseen], time[unseen] = start, np.minimum(times.min(axis=0), lost)
        status[unseen] = (1 + times.argmin(axis=0)) * (times.min(axis=0) < lost)
    columns = {"entry": entry.round(digits), "time": time.round(digits), "status": status}
    return pd.DataFrame({"x": x, "z": z, **columns, "ended": 1 * (status > 0)})


def start_stop(n, seed=0, digits=8, crossing=None, censoring=1):
    """Events come at three times the first rate, with a frailty. Follow-up ends at time 3."""
    rng = np.random.default_rng(seed)
    x, z, lost = people(rng, n, crossing, censoring)
    (rate, dying), shape = rates(x, z), power(x, crossing == "events")
    death = (rng.exponential(size=n) / dying) ** (1 / shape)
    end = np.minimum(np.minimum(lost, 3), death)
    who = np.repeat(np.arange(n), rng.poisson(3 * rate * rng.gamma(3, 1 / 3, n) * end**shape))
    events = pd.DataFrame({"id": who, "stop": end[who] * rng.random(len(who)) ** (1 / shape[who])})
    ends = pd.DataFrame({"id": range(n), "stop": end, "event": 0, "died": 1 * (end == death)})
    rows = pd.concat([events.assign(event=1, died=0), ends]).sort_values(["id", "stop"])
    rows = rows.assign(stop=rows.stop.round(digits), x=x[rows.id], z=z[rows.id])
    return rows.assign(start=rows.groupby("id").stop.shift(fill_value=0)).reset_index(drop=True)


def truth(outcome, horizon, crossing=False):
    """Return the risk of "status_1", or the mean number of "event", under each arm."""
    x = np.array([[0], [1]])
    (rate, rival), time = rates(x, np.array([0, 1])), horizon ** power(x, crossing)
    rate, leaving = (3 * rate, rival) if outcome == "event" else (rate, rate + rival)
    return np.mean(rate * -np.expm1(-leaving * time) / leaving, axis=0)


def product_limit(data, cause, horizon, origin=0):
    alive, risk, lost, variance = 1, 0, 0, 0
    weights = data.get("w", 1 + 0 * data.time)
    for now in np.unique(data.time[data.time.between(origin, horizon)]):
        at_risk = weights * (((data.entry < now) | (data.entry == 0)) & (data.time >= now))
        own, ended = (
            at_risk[(data.time == now) & each].sum() / at_risk.sum()
            for each in (data.status == cause, data.status > 0)
        )
        risk, lost = risk + alive * own, lost + alive * own * (horizon - now)
        alive, variance = alive * (1 - ended), variance + ended / (1 - ended) / at_risk.sum()
    return {"risk": risk, "lost": lost, "greenwood": alive * variance**0.5}
