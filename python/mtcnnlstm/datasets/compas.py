"""The COMPAS data of Broward County, Florida, as the papers use it and with time in order."""

import os

import numpy as np
import pandas as pd

from ..core.control import checked_seed
from ..core.errors import require_choice
from .compas_file import URL, cached_file, read_file

_LAST_SCREENING, _END_OF_RECORDS = pd.Timestamp("2014-04-01"), pd.Timestamp("2016-04-01")
_START, _WINDOW = pd.Timedelta(days=3), 365
_CHARGES = {"F": "felony", "M": "misdemeanor", "O": "other"}


def load_compas(
    path: str | os.PathLike | None = None,
    design: str = "time_ordered",
    *,
    seed: int = 1,
    url: str = URL,
    cache: str | os.PathLike | None = None,
) -> pd.DataFrame:
    """Load ProPublica's COMPAS data, a row per person, without names or case numbers.

    Results from it are illustrative and observational, and no basis for decisions about a person.

    Parameters
    ----------
    path
        ProPublica's compas-scores.csv. Without it, the file is downloaded once.
    design
        "time_ordered" or "published". See the notes.
    seed
        Of the published design's random columns.
    url, cache
        Where to download from, and the folder to keep the file in: by default the user's cache.

    Notes
    -----
    **"time_ordered"** has the people who were screened within a day of booking and by 2014-04-01,
    whose score and recidivism are known, and who had no new offence before day 3. Booking is day
    0, and follow-up starts on day 3.

    - Covariates: `age`, `sex`, `race`, `priors_count`, `juv_fel_count`, `juv_misd_count`,
      `juv_other_count`, `charge` and `decile_score`.
    - Treatment: `detained` is 1 if the person was released on day 3 or later. Its effect includes
      incapacitation, since time in custody counts as time without an offence.
    - `days_to_offense` and `reoffended`: the time to a new offence, censored on 2016-04-01.
    - `new_jail_days`: days in jail for that offence within the first 365 days of follow-up. About
      a third of recidivists have no jail dates. They count as 0 days, so this is *recorded* jail
      time, and `jail_dates_missing` marks them.

    **"published"** is the table of both papers: `age`, `sex`, `race`, `priors_count`,
    `decile_score`, `days_in_jail`, `is_recid` and the functional paper's `survival_time`, which is
    the days between arrest and screening. The copula paper's survival outcome is `random_time`
    and `random_event`, which are random numbers. The papers' use of this table is circular.

    Examples
    --------
    >>> len(load_compas(design="published"))  # doctest: +SKIP
    10577
    """

    require_choice("design", design, ("time_ordered", "published"))
    rng = np.random.default_rng(checked_seed(seed))
    records = read_file(cached_file(url, cache) if path is None else path)
    table = _published(records, rng) if design == "published" else _time_ordered(records)
    kinds = {
        name: "category" if name in ("sex", "race", "charge") else int
        for name in table.columns.drop("random_time", errors="ignore")
    }
    return table.astype(kinds).reset_index(drop=True)


def _published(records: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    table = records[["age", "sex", "race", "priors_count", "decile_score"]].assign(
        days_in_jail=(records["c_jail_out"] - records["c_jail_in"]).dt.days,
        is_recid=records["is_recid"] == 1,
        survival_time=records["days_b_screening_arrest"].abs(),
    )
    table = table.dropna()
    return table.assign(
        random_time=rng.exponential(10, len(table)), random_event=rng.random(len(table)) < 0.7
    )


def _time_ordered(records: pd.DataFrame) -> pd.DataFrame:
    start = records["c_jail_in"] + _START
    offense = records["r_offense_date"].where(records["is_recid"] == 1)
    reoffended = offense <= _END_OF_RECORDS
    entered, left = ((records[name] - start).dt.days for name in ("r_jail_in", "r_jail_out"))
    dated = entered.notna() & left.notna()
    inside = left.clip(upper=_WINDOW) - entered.clip(lower=0)
    juvenile = ["juv_fel_count", "juv_misd_count", "juv_other_count"]
    table = records[["age", "sex", "race", "priors_count", *juvenile]].assign(
        charge=records["c_charge_degree"].map(_CHARGES),
        decile_score=records["decile_score"],
        detained=records["c_jail_out"] >= start,
        days_to_offense=(offense.where(reoffended, _END_OF_RECORDS) - start).dt.days,
        reoffended=reoffended,
        new_jail_days=inside.clip(lower=0).where(reoffended & dated, 0),
        jail_dates_missing=reoffended & ~dated,
    )
    # The file codes an unknown score or recidivism as -1.
    eligible = (
        (records["days_b_screening_arrest"].abs() <= 1)
        & (records["compas_screening_date"] <= _LAST_SCREENING)
        & records["c_jail_out"].notna()
        & (records["decile_score"] > 0)
        & ((records["is_recid"] == 0) | offense.notna())
        & (table["days_to_offense"] >= 0)
    )
    return table[eligible].dropna()
