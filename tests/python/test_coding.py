"""Which value is the treated arm or the event, and which values are one label."""

import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from mtcnnlstm import Continuous, InputError, Survival
from mtcnnlstm.effects.groups import Groups
from mtcnnlstm.study.sample import read_sample

ROW = np.arange(120)
DATA = pd.DataFrame({"z": ROW % 2, "y": np.sin(ROW), "time": ROW + 1})
DIED = ROW % 3 > 0
LONG_IDS = 1_500_000_000_000_000_000 + ROW // 4


def read(data, covariates=(), **options):
    return read_sample(data, [Continuous("y")], "z", covariates, **options)


def arms(first, second):
    return DATA.assign(z=pd.Categorical.from_codes(DATA.z, [first, second]))


@pytest.mark.parametrize(
    "control",
    [
        *("placebo", "Control", "usual care", "UsualCare", "SHAM", "none", "untreated", "standard"),
        *("no_drug", "wait-list", "Arm B: Placebo", "non-smoker", "unexposed", "TAU", "0 mg"),
        "contrôle",
    ],
)
def test_a_second_level_that_reads_as_a_control_needs_the_treated_arm_named(control):
    data = arms("drug", control)
    with pytest.raises(InputError, match=r"'z' .* reads as a control.*`treated=\"drug\"`"):
        read(data)
    np.testing.assert_array_equal(read(data, treated="drug").assigned, 1 - DATA.z)
    np.testing.assert_array_equal(read(data, treated=control).assigned, DATA.z)
    np.testing.assert_array_equal(read(arms(control, "drug")).assigned, DATA.z)


@pytest.mark.parametrize("treated", ["B", "novel", "0.5 mg", "10 mg", "usual care + exercise"])
def test_any_other_second_level_is_the_treated_arm(treated):
    assert read(arms("usual care", treated)).treatment.labels == ("usual care", treated)


@pytest.mark.parametrize("dtype", [int, float, str, "category"])
def test_the_codes_one_and_two_need_the_treated_arm_named(dtype):
    data = DATA.assign(z=(DATA.z + 1).astype(dtype))
    with pytest.raises(InputError, match=r"'z' is coded 1 and 2.*`treated="):
        read(data)
    np.testing.assert_array_equal(read(data, treated=2).assigned, DATA.z)
    np.testing.assert_array_equal(read(data, treated=1).assigned, 1 - DATA.z)


@pytest.mark.parametrize(
    "name", ["CNSR", "OS_CNSR", "PFSCNSR", "cnsr1", "cens", "Censored", "isCensored", "alive"]
)
def test_a_column_named_for_censoring_needs_the_event_named(name):
    data = DATA.assign(**{name: 1 - DIED})
    with pytest.raises(InputError, match=f"'{name}' suggests.*event_value=0.*event_value=1"):
        Survival("time", name).read(data)
    for value, expected in ((0, DIED), (1, ~DIED)):
        outcome = Survival("time", name, 50, event_value=value)
        np.testing.assert_array_equal(outcome.read(data).event, expected)
        assert f"'{name}' is '{value}'" in outcome.labelled(data).describe({})


@pytest.mark.parametrize("name", ["status", "uncensored", "not_censored", "census", "license"])
def test_other_names_keep_one_as_the_event(name):
    observed = Survival("time", name).read(DATA.assign(**{name: DIED}))
    np.testing.assert_array_equal(observed.event, DIED)


def test_censoring_may_have_numbered_reasons_but_events_may_not_compete():
    data = DATA.assign(CNSR=ROW % 3, state=np.where(DIED, "dead", "well"))
    np.testing.assert_array_equal(Survival("time", "CNSR", event_value=0).read(data).event, ~DIED)
    observed = Survival("time", "state", event_value="dead").read(data)
    np.testing.assert_array_equal(observed.event, DIED)
    with pytest.raises(InputError, match="Competing risks"):
        Survival("time", "CNSR", event_value=1).read(data)
    with pytest.raises(InputError, match="no value 'died'"):
        Survival("time", "state", event_value="died").read(data)


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pd.DataFrame.convert_dtypes, pa.table, pl.from_pandas]
)
def test_long_identifiers_stay_apart_as_clusters(convert):
    sample = read(convert(DATA.assign(id=LONG_IDS)), cluster="id")
    np.testing.assert_array_equal(sample.clusters, ROW // 4)


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, pl.from_pandas])
def test_long_identifiers_with_gaps_are_not_merged_as_a_covariate(convert):
    ids = pd.Series(LONG_IDS, dtype="Int64").mask(ROW == 0)
    with pytest.raises(InputError, match=r"'id' holds whole numbers too long.*`cluster`"):
        read(convert(DATA.assign(id=ids)), ["id"])


def test_long_identifiers_stay_apart_as_categories_and_groups():
    data = DATA.assign(id=pd.Categorical(LONG_IDS))
    np.testing.assert_array_equal(read(data, ["id"]).covariates.values[:, 0], ROW // 4)
    assert list(Groups.read(pd.Series(LONG_IDS)).values) == list(LONG_IDS[::4])


@pytest.mark.parametrize("ids", [LONG_IDS.astype(float), (10**8 + ROW).astype("float32")])
def test_identifiers_that_floating_point_has_rounded_are_refused(ids):
    with pytest.raises(InputError, match=r"'id' has more digits.*as text"):
        read(DATA.assign(id=ids), cluster="id")


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_unicode_forms_are_one_label(dtype):
    clean = DATA.assign(
        z=np.resize(["régime", "thé"], 120), town=np.resize(["Évry", "Zoë", "Pau"], 120)
    )
    mixed = clean.assign(
        **{
            name: clean[name].where(ROW > 50, clean[name].map(decomposed)).astype(dtype)
            for name in ("z", "town")
        }
    )
    expected = read(clean, ["town"], treated="thé")
    sample = read(mixed, ["town"], treated=decomposed("thé"))
    assert vars(sample.treatment) == vars(expected.treatment)
    np.testing.assert_array_equal(sample.assigned, DATA.z)
    np.testing.assert_array_equal(expected.treatment.read(mixed), DATA.z)
    for covariates in (sample.covariates, expected.covariates.read(mixed)):
        np.testing.assert_array_equal(covariates.values, expected.covariates.values)
    groups = Groups.read(mixed.town)
    assert list(groups.values.iloc[groups.codes]) == list(clean.town)


def test_a_fit_that_was_saved_with_decomposed_levels_reads_either_form():
    data = DATA.assign(town=np.resize(["Zoë", "Pau"], 120))
    town = read(data, ["town"]).covariates.columns[0]
    saved = replace(town, levels=tuple(map(decomposed, town.levels)), order=())
    np.testing.assert_array_equal(saved.read(data), town.read(data))
