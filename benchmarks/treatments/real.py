"""Fit three real studies beside the methods that a referee would run, for docs/treatments.md."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import mtcnnlstm as mt
from benchmarks.paths import data_file
from benchmarks.real_studies.studies import FIVE_YEARS, STUDIES, from_r
from benchmarks.report.draws import write
from benchmarks.report.tables import markdown
from benchmarks.store import Row

_SEEDS = range(1, 5)


def _beside(data: pd.DataFrame, study: str, treatment: Any, **roles: Any) -> pd.DataFrame:
    """Return each effect's mean over the seeds, and its SD over them in standard errors."""
    own, options = STUDIES[study], {"treatment": treatment, "progress": False, **roles}
    tables = [
        mt.fit_mtcnnlstm(
            data, own.outcome.declared(), covariates=own.covariates, seed=seed, **options
        ).ate()
        for seed in _SEEDS
    ]
    effects = pd.concat(tables).groupby(level=0)
    table = effects[["estimate", "std_error"]].mean()
    return table.assign(seeds=effects["estimate"].std() / table["std_error"])


def _restricted_mean(arm: pd.DataFrame) -> float:
    """Integrate the Kaplan-Meier curve."""
    deaths = arm.query(f"status == 1 and time < {FIVE_YEARS}").groupby("time").size()
    at_risk = (arm["time"].to_numpy() >= deaths.index.to_numpy()[:, None]).sum(axis=1)
    survival = np.append(1, np.cumprod(1 - deaths / at_risk))
    return float(survival @ np.diff([0, *deaths.index, FIVE_YEARS]))


def _colon() -> Iterator[Row]:
    data = from_r("colon").query("etype == 2")
    means = {arm: _restricted_mean(rows) for arm, rows in data.groupby("rx")}
    ours = _beside(data, "colon", mt.Arms("rx", reference="Obs")).to_dict("records")
    for arm, own in zip(("Lev", "Lev+5FU"), ours, strict=True):
        plain = {"method": "Kaplan-Meier", "theirs": means[arm] - means["Obs"]}
        yield {"study": f"colon: {arm} against Obs, days in five years", **own, **plain}


def _nhefs() -> Iterator[Row]:
    data = (
        pd.read_csv(data_file("nhefs.csv")).query("smokeintensity <= 25").dropna(subset="wt82_71")
    )
    columns = data[["smkintensity82_71", *STUDIES["nhefs"].covariates]].assign(one=1)
    slope = np.linalg.lstsq(columns, data["wt82_71"], rcond=None)[0][0]
    own = _beside(data, "nhefs", mt.Dose("smkintensity82_71")).iloc[0]
    plain = {"method": "Least squares", "theirs": slope}
    yield {"study": "NHEFS: kg for one more cigarette a day", **own, **plain}


def _pension() -> Iterator[Row]:
    from doubleml import DoubleMLData, DoubleMLIIVM
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    data, covariates = pd.read_csv(data_file("pension.csv.gz")), STUDIES["pension"].covariates
    forest = {"n_estimators": 200, "min_samples_leaf": 10, "max_features": 3, "random_state": 1}
    np.random.seed(1)  # noqa: NPY002 (DoubleML draws its folds from NumPy's global stream.)
    peer = DoubleMLIIVM(
        DoubleMLData(data, "net_tfa", "p401", list(covariates), "e401"),
        RandomForestRegressor(**forest),
        RandomForestClassifier(**forest),
        RandomForestClassifier(**forest),
        n_rep=3,
        subgroups={"always_takers": False, "never_takers": True},
    ).fit()
    own = _beside(data, "pension", "p401", instrument="e401").iloc[0]
    plain = {"method": f"DoubleML's IIVM (SE {peer.se[0]:,.0f})", "theirs": peer.coef[0]}
    yield {"study": "401(k): dollars from taking part", **own, **plain}


def main() -> None:
    """Print the table, and write it."""
    warnings.simplefilter("ignore", mt.MtcnnlstmWarning)
    table = pd.DataFrame([*_colon(), *_nhefs(), *_pension()])
    table["distance"] = (table["estimate"] - table["theirs"]) / table["std_error"]
    columns = {
        "study": ("Effect", ""),
        "estimate": ("mtcnnlstm", ",.5g"),
        "std_error": ("SE", ",.4g"),
        "seeds": ("SD over seeds, in SEs", ".2f"),
        "method": ("Beside", ""),
        "theirs": ("Its estimate", ",.5g"),
        "distance": ("Distance, in SEs", "+.2f"),
    }
    print(text := markdown(table, columns))
    write("treatments.md", "real", text)


if __name__ == "__main__":
    main()
