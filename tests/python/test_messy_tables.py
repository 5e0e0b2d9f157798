"""Tables as people have them give the arrays of the clean table."""

import io
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from mtcnnlstm import Binary, Continuous, Count, Survival
from mtcnnlstm.study.sample import read_sample

OUTCOMES = [Continuous("cost"), Binary("ill"), Count("visits"), Survival("time", "died")]
COVARIATES = ["age", "stage", "seen"]


def clean_table(n=60):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.integers(0, 2, n) for name in ("z", "ill", "died")}).assign(
        cost=rng.integers(-99, 99, n) / 4,
        visits=rng.poisson(3, n),
        time=rng.integers(0, 40, n),
        age=rng.integers(20, 80, n) * 1.0,
        stage=rng.choice(["I", "II", "III"], n),
        seen=pd.to_datetime(rng.integers(0, 20_000, n), unit="D"),
    )
    for row, name in enumerate(["cost", "visits", "time", "ill", "died", *COVARIATES]):
        table[name] = table[name].mask(table.index == row)
    return table


CLEAN = clean_table()


def read(data, **options):
    return read_sample(data, OUTCOMES, "z", COVARIATES, **options)


def arrays(data, **options):
    sample = read(data, **options)
    outcomes = [part for each in sample.observed for part in vars(each).values()]
    return np.column_stack([sample.assigned, sample.covariates.values, *outcomes])


def recoded(zero, one, dtype=None, names=("z", "ill", "died")):
    spelled = {name: CLEAN[name].map({0: zero, 1: one}) for name in names}
    return CLEAN.assign(**{name: v.astype(dtype or v.dtype) for name, v in spelled.items()})


def arrow(name, kind):
    return CLEAN.assign(**{name: pd.arrays.ArrowExtensionArray(pa.array(CLEAN[name]).cast(kind))})


def spreadsheet(**locale):
    text = io.StringIO(CLEAN.to_csv(index=False, **locale))
    return pd.read_csv(text, parse_dates=["seen"], **locale)


DURATIONS = pd.to_timedelta(CLEAN.time, unit="D")
MESSY = {
    "nullable": CLEAN.convert_dtypes(),
    "arrow": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "arrow dictionary": arrow("stage", pa.dictionary(pa.int8(), pa.large_string())),
    "arrow decimals": arrow("cost", pa.decimal128(9, 2)),
    "arrow dates": arrow("seen", pa.date32()),
    "arrow durations": CLEAN.assign(time=DURATIONS.astype("duration[s][pyarrow]")),
    "objects": CLEAN.astype(object),
    "objects with NA": CLEAN.astype(object).where(CLEAN.notna(), pd.NA),
    "objects with None": CLEAN.astype(object).where(CLEAN.notna(), None),
    "decimals": recoded(Decimal("0.0"), Decimal("1.00")),
    "single precision": CLEAN.astype(dict.fromkeys(CLEAN.select_dtypes("number"), "float32")),
    "sparse": CLEAN.astype(dict.fromkeys(["z", "age", "visits"], "Sparse[float]")),
    "repeated index": CLEAN.set_axis(["a", "b"] * 30),
    "several indexes": CLEAN.set_index(["stage", "seen"], drop=False),
    "other columns": pd.concat([CLEAN.iloc[:, ::-1], CLEAN[["z", "z"]].add_prefix("old ")], axis=1),
    "logicals": recoded(False, True),
    "nullable logicals": recoded(False, True, "boolean"),
    "yes and no": recoded("No ", " YES"),
    "digits as text": recoded("0.0", "1.0"),
    "yes first in a factor": recoded("no", "yes", pd.CategoricalDtype(["yes", "maybe", "no"])),
    "second used level": recoded("b", "a", pd.CategoricalDtype(["c", "b", "a"]), ["z", "ill"]),
    "minus one and one": recoded(-1, 1, names=["z", "ill"]),
    "one first in a factor": recoded("none", "1", "category", ["z"]),
    "noise in labels": recoded(0.3 - 0.1 - 0.2, sum([0.1] * 7) / 0.7 + 2e-16),
    "single noise in labels": recoded(0, 1 - 6e-8, "float32"),
    "noise in counts": CLEAN.assign(visits=(CLEAN.visits / 7).astype("float32") * 7 - 1e-9),
    "unused levels": CLEAN.astype({"stage": pd.CategoricalDtype(["IV", "III", "I", "II"], True)}),
    "blank labels": CLEAN.fillna({"stage": " "}),
    "date objects": CLEAN.assign(seen=CLEAN.seen.dt.date),
    "time zone": CLEAN.assign(seen=CLEAN.seen.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "periods": CLEAN.assign(seen=CLEAN.seen.dt.to_period("D")),
    "durations": CLEAN.assign(time=DURATIONS),
    "duration objects": CLEAN.assign(time=DURATIONS.astype(object)),
    "pyarrow table": pa.table(CLEAN.convert_dtypes()),
    "pyarrow batch": pa.RecordBatch.from_pandas(CLEAN.set_index("age")),
    "polars": pl.from_pandas(CLEAN),
    "polars with gaps in each type": pl.from_pandas(CLEAN).cast(
        {
            "visits": pl.Int8,
            "died": pl.Boolean,
            "cost": pl.Decimal(9, 2),
            "seen": pl.Date,
            "stage": pl.Categorical,
        }
    ),
    "polars durations and enums": pl.from_pandas(CLEAN.assign(time=DURATIONS)).cast(
        {"stage": pl.Enum(["III", "II", "I"])}
    ),
    "english csv": spreadsheet(),
    "german csv": spreadsheet(sep=";", decimal=","),
}


@pytest.mark.parametrize("name", MESSY)
def test_a_messy_table_gives_the_clean_tables_arrays(name):
    np.testing.assert_array_equal(arrays(MESSY[name]), arrays(CLEAN))


@pytest.mark.parametrize("name", MESSY)
def test_new_rows_may_be_stored_in_other_types_than_the_fits_rows(name):
    covariates = read(CLEAN).covariates
    np.testing.assert_array_equal(covariates.read(MESSY[name]).values, covariates.values)


def test_the_clean_table_is_read_as_it_stands():
    since_1970 = (CLEAN.seen - pd.Timestamp(0)).dt.days
    stage = CLEAN.stage.map({"I": 0, "II": 1, "III": 2})
    time, died = CLEAN.time.where(CLEAN.died.notna()), CLEAN.died.fillna(0)
    expected = [CLEAN.z, CLEAN.age, stage, since_1970, CLEAN.cost, CLEAN.ill, CLEAN.visits, 1]
    columns = np.broadcast_arrays(*expected, time, died)
    np.testing.assert_array_equal(arrays(CLEAN), np.column_stack(columns))


def test_names_may_hold_spaces_accents_and_code():
    names = {"z": "reçu ?", "age": "âge (ans)", "cost": "1 + `coût` {0}"}
    outcomes = [Continuous(names["cost"])]
    sample = read_sample(CLEAN.rename(columns=names), outcomes, names["z"], [names["age"]])
    np.testing.assert_array_equal(sample.observed[0].value, CLEAN.cost)


@pytest.mark.parametrize("dtype", [object, "datetime64[s]", "date32[pyarrow]"])
def test_dates_may_lie_in_any_century(dtype):
    seen = [date(1500, 1, 1), date(2300, 6, 1), date(9999, 12, 31)] * 20
    covariates = read(CLEAN.assign(seen=pd.Series(seen, dtype=dtype))).covariates
    expected = [(day - date(1970, 1, 1)) / timedelta(days=1) for day in seen]
    np.testing.assert_array_equal(covariates.values[:, 2], expected)
    assert list(covariates.frame().seen.dt.date) == seen


def test_rounding_error_does_not_break_a_tie_between_an_event_and_a_censoring():
    data = pd.DataFrame({"time": [0.1 + 0.2, 0.3, 0.3001, 0, np.nan], "died": [1, 0, 1, 1, 0]})
    time = Survival("time", "died").read(data).value
    np.testing.assert_array_equal(time, [0.3, 0.3, 0.3001, 0, np.nan])


@pytest.mark.parametrize(
    ("zero", "one", "dtype", "treated"),
    [("a", "b", None, "b"), (1, 2, None, 2.0), (1, 0, None, False), (0.5, 0.1, "float32", 0.1)],
)
def test_the_treated_arm_can_be_named(zero, one, dtype, treated):
    data = recoded(zero, one, dtype, ["z"])
    sample = read(data, treated=treated)
    np.testing.assert_array_equal(sample.assigned, CLEAN.z)
    np.testing.assert_array_equal(sample.treatment.read(data[CLEAN.z == 1]), 1)


def test_new_rows_may_spell_yes_and_no_in_another_way():
    treatment = read(recoded("no", "yes")).treatment
    np.testing.assert_array_equal(treatment.read(recoded(False, True)), CLEAN.z)


def test_a_description_names_the_label_that_counts_as_the_event():
    data = recoded("No", "Yes").assign(ill=CLEAN.ill.map({0: "a", 1: "b"}).astype("category"))
    assert "event: 'died' is 'Yes'" in Survival("time", "died", 9).labelled(data).describe({})
    assert "risk of 'b'" in Binary("ill").labelled(data).describe({})


def test_reading_keeps_no_view_of_the_users_table():
    assert not np.shares_memory(read(CLEAN).observed[0].value, CLEAN.cost.to_numpy())
