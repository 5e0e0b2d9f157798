"""ProPublica's file of COMPAS scores: reading it, and fetching it once."""

import io
import os
from pathlib import Path

import pandas as pd

from ..core.errors import InputError, listing
from ..core.files import write_atomically

URL = "https://raw.githubusercontent.com/propublica/compas-analysis/master/compas-scores.csv"
_NAME = "compas-scores.csv"
_DATES = [
    "compas_screening_date",
    "c_jail_in",
    "c_jail_out",
    "r_offense_date",
    "r_jail_in",
    "r_jail_out",
]
_NUMBERS = [
    "age",
    "priors_count",
    "juv_fel_count",
    "juv_misd_count",
    "juv_other_count",
    "decile_score",
    "days_b_screening_arrest",
    "is_recid",
]
_USED = ["sex", "race", "c_charge_degree", *_NUMBERS, *_DATES]
_REMEDY = f"Give the `path` of {_NAME} from github.com/propublica/compas-analysis."


def read_file(path: str | os.PathLike) -> pd.DataFrame:
    """Return the columns that the designs use, with times cut to calendar dates."""
    if not isinstance(path, str | os.PathLike) or not Path(path).expanduser().is_file():
        raise InputError(f"There is no file '{path}'. {_REMEDY}")
    return _parsed(Path(path).expanduser().read_bytes(), path)


def cached_file(url: str, cache: str | os.PathLike | None) -> Path:
    """Return the cached copy, which leaves out names, birth dates and case numbers."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    from platformdirs import user_cache_path

    path = Path(cache or user_cache_path("mtcnnlstm")).expanduser() / _NAME
    if not path.exists():
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except (OSError, HTTPException, ValueError) as error:
            if isinstance(error, HTTPError):
                error.close()
            raise InputError(f"Could not download '{url}': {error}. {_REMEDY}") from error
        table = _parsed(content, url)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, table.to_csv(index=False).encode())
    return path


def _parsed(content: bytes, source: object) -> pd.DataFrame:
    try:
        table = pd.read_csv(io.BytesIO(content), encoding_errors="replace", low_memory=False)
    except ValueError as error:
        raise InputError(f"'{source}' is not a CSV file. {_REMEDY}") from error
    if absent := [name for name in _USED if name not in table]:
        raise InputError(f"'{source}' lacks the columns {listing(absent)}. {_REMEDY}")
    if "two_year_recid" in table:
        raise InputError(f"'{source}' is the two-year extract, which omits many people. {_REMEDY}")
    table = table[_USED].copy()
    for name in (*_NUMBERS, *_DATES):
        try:
            if name in _DATES:
                table[name] = pd.to_datetime(table[name], format="ISO8601").dt.normalize()
            else:
                table[name] = pd.to_numeric(table[name])
        except ValueError as error:
            raise InputError(
                f"Column '{name}' of '{source}' is not as ProPublica wrote it. {_REMEDY}"
            ) from error
    return table
