"""Studies whose main confounder, ``x1``, is missing at random in 30% of the rows."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.designs.laws import Additive, Bernoulli, Counts, Weibull
from benchmarks.designs.simulation import Simulation, bounded, normals, step

ROWS, MISSING, HORIZON = 600, 0.3, 1.5

_NUMERIC = Simulation(
    "numeric_confounder",
    lambda rng, n: normals(rng, n, 5, correlation=0.3),
    lambda x: bounded(0.9 * x.x1 - 0.4 * x.x2),
    [
        Additive("score", lambda x, z: x.x1 + 0.5 * x.x3 + z),
        Counts("visits", lambda x, z: 0.3 + 0.4 * x.x1 + 0.2 * x.x2 + 0.3 * z, size=4),
        Bernoulli("relapse", lambda x, z: -0.5 + 0.8 * x.x1 - 0.5 * z),
        Weibull("time", HORIZON, lambda x, z: -1.6, lambda x, z: -0.5 + 0.5 * x.x1 - 0.4 * z),
    ],
)

# The confounder also modifies the effects, and the outcomes bend in another covariate.
_BINARY = Simulation(
    "binary_modifier",
    lambda rng, n: normals(rng, n, 5, correlation=0.3).assign(x1=lambda x: step(x.x1 > 0.3)),
    lambda x: bounded(1.6 * x.x1 - 0.6 + 0.4 * x.x3),
    [
        Additive("score", lambda x, z: 1.5 * x.x1 + np.sin(1.5 * x.x3) + z * (0.5 + x.x1)),
        Counts("visits", lambda x, z: 0.6 * x.x1 + 0.3 * np.tanh(x.x3) + 0.4 * z * x.x1, size=4),
        Bernoulli("relapse", lambda x, z: -1 + 1.2 * x.x1 + 0.3 * x.x3**2 - 0.7 * z * x.x1),
        Weibull(
            "time", HORIZON, lambda x, z: -1.6, lambda x, z: -0.8 + x.x1 - z * (0.2 + 0.4 * x.x1)
        ),
    ],
)
DESIGNS = {each.name: each for each in (_NUMERIC, _BINARY)}


def with_gaps(data: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Lose ``x1`` by a chance that follows the treatment, another covariate and an outcome."""
    score = 0.6 * data["z"] + 0.5 * data["x2"] + 0.4 * data["score"]
    shift = brentq(lambda each: expit(score + each).mean() - MISSING, -20, 20)
    lost = np.random.default_rng([seed, 2]).random(len(data)) < expit(score + shift)
    return data.assign(x1=data["x1"].mask(lost))
