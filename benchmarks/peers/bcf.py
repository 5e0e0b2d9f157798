"""Bayesian causal forests (Hahn, Murray and Carvalho, 2020), from the package stochtree."""

from typing import Any

import numpy as np

from benchmarks.designs import Draw
from benchmarks.peers.bridge import numeric_features


def fit_bcf(draw: Draw, *, seed: int) -> dict[str, Any]:
    """Fit one continuous outcome on one thread, and answer as `fit_peer` does, for the test rows.

    There are 10 warm starts, 100 draws to burn in and 300 that are kept.
    """
    from stochtree import BCFModel

    (outcome,), count = draw.outcome_columns, len(draw.data)
    x, model = numeric_features(draw).to_numpy(), BCFModel()
    model.sample(
        X_train=x[:count],
        Z_train=draw.data["z"].to_numpy(float),
        y_train=draw.data[outcome.name].to_numpy(),
        X_test=x[count:],
        Z_test=np.ones(len(x) - count),
        num_gfr=10,
        num_burnin=100,
        num_mcmc=300,
        general_params={"random_seed": seed, "num_threads": 1},
    )
    effects = np.reshape(model.tau_hat_test, (len(x) - count, -1))
    result = {
        "outcome": outcome.name,
        "estimate": effects.mean(),
        "std_error": effects.mean(axis=0).std(),
        "cate": effects.mean(axis=1),
        "cate_limits": np.quantile(effects, [0.025, 0.975], axis=1),
    }
    return {"outcomes": [result]}
