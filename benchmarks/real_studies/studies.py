"""The studies, each with its treatment as the column ``"z"``, and their reference estimates."""

import io
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from benchmarks.designs.base import OutcomeColumns
from benchmarks.paths import data_file

SEEDS = range(1, 9)
FIVE_YEARS = 1826


@dataclass(frozen=True)
class Study:
    """A table, and the question asked of it.

    Attributes
    ----------
    references
        Estimates from elsewhere, by target.
    in_data_folder
        Whether the table is read from MTCNNLSTM_DATA, rather than from R.
    """

    label: str
    read: Callable[[], pd.DataFrame]
    outcome: OutcomeColumns
    covariates: Sequence[str]
    targets: Sequence[str] = ("all",)
    references: Mapping[str, float] = field(default_factory=dict)
    in_data_folder: bool = True


def from_r(name: str) -> pd.DataFrame:
    command = ["Rscript", "-e", f"write.csv(survival::{name}, row.names = FALSE)"]
    written = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    return pd.read_csv(io.StringIO(written.stdout))


def _from_file(name: str, treatment: str) -> pd.DataFrame:
    return pd.read_csv(data_file(name)).rename(columns={treatment: "z"})


def _colon() -> pd.DataFrame:
    deaths = from_r("colon").query("etype == 2 and rx != 'Lev'")
    return deaths.assign(z=1 * (deaths["rx"] == "Lev+5FU"))


def _nsw(controls: str) -> pd.DataFrame:
    table = _from_file("nsw_cps.csv.gz", "treat")
    return table[(table["z"] == 1) | (table["source"] == controls)]


NSW_EARNINGS = OutcomeColumns("re78", "continuous")
NSW_COVARIATES = ["age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"]
NSW_TRIAL_EFFECT = 1794  # the difference in means; Dehejia and Wahba (1999)

STUDIES = {
    "colon": Study(
        "colon",
        _colon,
        OutcomeColumns("time", "survival", "status", FIVE_YEARS),
        ["age", "sex", "obstruct", "perfor", "adhere", "nodes", "differ", "extent", "surg"],
        references={"all": 111.4},  # from the arms' Kaplan-Meier curves
        in_data_folder=False,
    ),
    "rotterdam": Study(
        "rotterdam",
        lambda: from_r("rotterdam").rename(columns={"chemo": "z"}),
        OutcomeColumns("dtime", "survival", "death", FIVE_YEARS),
        ["age", "meno", "size", "grade", "nodes", "pgr", "er", "hormon", "year"],
        targets=("all", "treated"),
        in_data_folder=False,
    ),
    "nsw": Study(
        "NSW trial",
        lambda: _nsw("nsw"),
        NSW_EARNINGS,
        NSW_COVARIATES,
        references={"all": NSW_TRIAL_EFFECT},
    ),
    "nsw_cps": Study(
        "NSW with CPS controls",
        lambda: _nsw("cps"),
        NSW_EARNINGS,
        NSW_COVARIATES,
        targets=("treated",),
        references={"treated": NSW_TRIAL_EFFECT},
    ),
    "nhefs": Study(
        "NHEFS",
        lambda: _from_file("nhefs.csv", "qsmk"),
        OutcomeColumns("wt82_71", "continuous"),
        [
            "sex",
            "race",
            "age",
            "education",
            "smokeintensity",
            "smokeyrs",
            "exercise",
            "active",
            "wt71",
        ],
        references={"all": 3.4},  # Hernán and Robins, What If
    ),
    "pension": Study(
        "401(k)",
        lambda: _from_file("pension.csv.gz", "e401"),
        OutcomeColumns("net_tfa", "continuous"),
        ["age", "inc", "educ", "fsize", "marr", "twoearn", "db", "pira", "hown"],
        references={"all": 7937},  # a published estimate for eligibility in this sample
    ),
}
