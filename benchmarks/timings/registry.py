"""A table like a registry's, on which nothing was tuned: text, many levels, gaps and clusters."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mtcnnlstm import Continuous, Count, Survival

COVARIATES = ["age", "bmi", "income", "lab1", "lab2", "lab3", "sex", "smoking", "region", "code"]
OUTCOMES = [Continuous("score"), Count("visits"), Survival("time", "event", horizon=1.5)]
READINGS = [f"pressure{visit}" for visit in range(12)]
IMPUTED = ["bmi1", "bmi2", "bmi3"]


def registry(rows: int) -> pd.DataFrame:
    """Draw it. `z`, `arm` and `dose` are three views of one treatment, which `offer` moves."""
    rng = np.random.default_rng(rows)
    age, bmi, wealth, lab1, lab2, lab3, drift = rng.normal(size=(7, rows))
    clinic, region = rng.integers(rows // 20, size=rows), rng.integers(30, size=rows)
    code = np.minimum(rng.zipf(1.3, rows), 80)
    smoking, offer = rng.integers(3, size=rows), rng.integers(2, size=rows)
    frailty = 0.4 * age + 0.3 * np.abs(bmi) + 0.2 * smoking + 0.3 * (code == 1) + 0.2 * drift
    dose = 0.6 * frailty - 0.3 * wealth + 1.5 * offer + rng.logistic(size=rows) - 1
    z = 1 * (dose > 0)
    risk = frailty + 0.1 * np.sin(region) + 0.2 * np.sin(clinic) - z * expit(lab1 + age)
    time, censoring = rng.exponential(np.exp(-risk)), rng.uniform(0.5, 4, rows)
    table: dict[str, Any] = {
        "age": np.round(60 + 10 * age),
        "bmi": np.where(rng.random(rows) < 0.1, np.nan, np.round(27 + 4 * bmi, 1)),
        "income": np.round(np.exp(10 + wealth)),
        **{"lab1": lab1, "lab2": lab2, "lab3": lab3},
        "sex": rng.choice(["female", "male"], rows),
        "smoking": np.array(["never", "former", "current"])[smoking],
        "region": [f"region {each}" for each in region],
        "code": [f"C{each}" for each in code],
        "clinic": [f"clinic {each}" for each in clinic],
        **{"z": z, "offer": offer, "dose": dose},
        "arm": np.array(["none", "low", "high"])[np.digitize(dose, [0, 1.5])],
        "score": risk + rng.normal(size=rows),
        "visits": rng.poisson(np.exp(0.5 * risk)) * (rng.random(rows) < 0.8),
        "time": np.minimum(time, censoring),
        "event": 1 * (time <= censoring),
    }
    pressures = {
        name: 130 + visit * drift + 5 * rng.normal(size=rows) for visit, name in enumerate(READINGS)
    }
    filled = {
        name: np.where(np.isnan(table["bmi"]), rng.normal(27, 4, rows), table["bmi"])
        for name in IMPUTED
    }
    return pd.DataFrame(table | pressures | filled)
