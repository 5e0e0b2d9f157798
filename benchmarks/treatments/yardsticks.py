"""What a referee would run: main-effects regressions, their AIPW, and two-stage least squares."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.designs.base import OutcomeColumns
from benchmarks.treatments.designs import Population
from benchmarks.yardsticks import LOWEST_PROBABILITY
from benchmarks.yardsticks.effects import design_columns, regressions_of
from benchmarks.yardsticks.regressions import LINEAR, Array, fit_glm


def yardsticks(
    population: Population, data: pd.DataFrame, outcome: OutcomeColumns
) -> dict[str, Array]:
    """Estimate what ``ate()`` does, by each method that applies."""
    x, z = design_columns(data, population.covariates)[:, 1:], data["z"].to_numpy()
    if population.kind == "instrument":
        if outcome.event:
            return {}
        first = fit_glm(LINEAR, offered := np.column_stack([data["offer"], x]), z)
        design = np.column_stack([first(offered), np.ones(len(x)), x])
        return {"regression": np.linalg.lstsq(design, data[outcome.name], rcond=None)[0][:1]}
    return (_of_arms if population.kind == "arms" else _of_dose)(x, z, data, outcome)


def _of_arms(x: Array, z: Array, data: pd.DataFrame, outcome: OutcomeColumns) -> dict[str, Array]:
    from sklearn.linear_model import LogisticRegression

    each, had = np.eye(int(z.max()) + 1), z.astype(int)
    model, _ = regressions_of(np.hstack([each[had, 1:], x]), data, outcome)
    means = np.array(
        [model.mean(np.hstack([np.tile(arm[1:], (len(x), 1)), x])).mean() for arm in each]
    )
    chances = np.maximum(LogisticRegression(C=100).fit(x, z).predict_proba(x), LOWEST_PROBABILITY)
    augmented = means + model.residual @ (each[had] / chances) / len(x)
    return {"regression": means[1:] - means[0], "aipw": augmented[1:] - augmented[0]}


def _of_dose(x: Array, z: Array, data: pd.DataFrame, outcome: OutcomeColumns) -> dict[str, Array]:
    """The weights are stabilised inverse densities, from a normal linear model of the dose."""
    model, _ = regressions_of(np.column_stack([z, x]), data, outcome)
    grid, centred = np.linspace(z.min(), z.max(), 15), z - z.mean()
    curve = [model.mean(np.column_stack([np.full(len(x), dose), x])).mean() for dose in grid]
    slope, left = np.polyfit(z, np.interp(z, grid, curve), 1)[:1], z - fit_glm(LINEAR, x, z)(x)
    weights = norm.pdf(centred, 0, z.std()) / norm.pdf(left, 0, left.std())
    weights = np.minimum(weights, 1 / LOWEST_PROBABILITY)
    return {
        "regression": slope,
        "aipw": slope + (weights * centred) @ model.residual / (centred @ centred),
    }
