"""Declaring a history, and building one from long records."""

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import InputError, MtcnnlstmWarning, Trajectory, add_history
from mtcnnlstm.data.covariates import Covariates
from mtcnnlstm.features.curves import splines
from mtcnnlstm.features.history import HistoryFeatures
from mtcnnlstm.storage.archive import packed, unpacked
from mtcnnlstm.storage.schema import built, described

NAN = np.nan
WIDE = pd.DataFrame({"a": [1, 2, NAN], "b": [3, 5, NAN], "c": [4, NAN, NAN], "start": [2, 1, NAN]})
PEOPLE = pd.DataFrame({"id": ["q", "p", "r"], "start": [20, 10, NAN]}, index=[7, 7, 3])
RECORDS = pd.DataFrame({"id": ["p", "q", "p"], "day": [9, 19, 3], "sbp": [130, 140, 120]})


def stored(value):
    return built(unpacked(packed(described(value, {}))), {})


def add(data=PEOPLE, records=RECORDS, **options):
    return add_history(data, records, "id", "day", "sbp", **options)


def as_dates(days):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Index, pd.Series, iter])
def test_any_sequences_give_one_trajectory_which_survives_storage(kind):
    given = Trajectory("h", kind(["c", "a", "b"]), kind([2, 0, 1]), index_time=np.int64(2))
    assert stored(given) == given == Trajectory("h", [*"abc"], range(3), index_time=2)


def test_stored_features_transform_as_before():
    basis, penalty = splines(np.arange(3.0))
    given = Trajectory("h", [*"cba"], [2, 1, 0], basis=basis[::-1], penalty=penalty)
    covariates = Covariates.learn(WIDE, [given])
    features = HistoryFeatures.learn(covariates)
    loaded, restored = stored((covariates, features))
    np.testing.assert_array_equal(loaded.columns[0].trajectory.basis, basis)
    np.testing.assert_array_equal(restored.transform(loaded), features.transform(covariates))


@pytest.mark.parametrize(
    ("columns", "times", "options", "message"),
    [
        ("ab", [1, 2], {}, "two column names"),
        (["a"], [1], {}, "two column names"),
        ({"a", "b"}, [1, 2], {}, "two column names"),
        (["a", "a"], [1, 2], {}, "'a' twice"),
        (["a", "b"], [1], {}, "a time for each"),
        (["a", "b"], [1, 1], {}, "distinct"),
        (["a", "b"], [1, NAN], {}, "missing"),
        (["a", "b"], [1, np.inf], {}, "infinite"),
        (["a", "b"], ["x", "y"], {}, "numbers or dates"),
        (["a", "b"], None, {"index_time": 0}, "needs `times`"),
        (["a", "b"], [1, 2], {"index_time": [1, 2]}, "one number"),
        (["a", "b"], [1, 2], {"index_time": as_dates(0)}, "both as dates"),
        (["a", "b"], [1, 2], {"basis": np.eye(2)}, "`penalty`"),
        (["a", "b"], [1, 2], {"basis": np.eye(2), "penalty": np.diag([2, -1])}, "`penalty`"),
    ],
)
def test_a_malformed_trajectory_is_refused(columns, times, options, message):
    with pytest.raises(InputError, match=message):
        Trajectory("h", columns, times, **options)


@pytest.mark.parametrize("scale", [lambda days: days, as_dates])
def test_a_reading_after_treatment_began_is_refused(scale):
    def read(start, index_time="start"):
        history = Trajectory("h", [*"abc"], scale([0, 1, 2]), index_time=index_time)
        return stored(history).read(WIDE.assign(start=scale(start)))

    np.testing.assert_array_equal(read([2, 1, NAN]), WIDE[[*"abc"]])
    for arguments in ([[1.5, 1, 0]], [[2, 2, 2], scale(1.5)]):
        with pytest.raises(InputError, match="after treatment began in 1 row, in 'c'"):
            read(*arguments)
    with pytest.raises(InputError, match="Untreated people need one too"):
        read([2, NAN, 0])


def test_a_fit_needs_the_index_times_and_new_rows_do_not():
    history = Trajectory("h", [*"abc"], range(3), index_time="strat")
    with pytest.raises(InputError, match="Did you mean 'start'"):
        history.for_fitting(WIDE)
    assert history.read(WIDE).shape == (3, 3)


def test_records_go_to_their_person_and_time():
    data, history = add()
    assert history.times == (3, 9, 19)
    pd.testing.assert_frame_equal(data[["id", "start"]], PEOPLE)
    np.testing.assert_array_equal(history.read(data), [[NAN, NAN, 140], [120, 130, NAN], 3 * [NAN]])


@pytest.mark.parametrize("scale", [lambda days: days + 0.1, as_dates])
def test_times_are_counted_from_each_persons_index_time(scale):
    people, records = (
        PEOPLE.assign(start=scale(PEOPLE.start)),
        RECORDS.assign(day=scale(RECORDS.day)),
    )
    data, history = add(people, records, index_time="start")
    assert history.times == pytest.approx((-7, -1))
    np.testing.assert_array_equal(history.read(data), [[NAN, 140], [120, 130], [NAN, NAN]])


def test_late_records_are_refused_or_dropped_before_any_averaging():
    late = pd.concat([RECORDS, pd.DataFrame({"id": ["p"], "day": [10.001], "sbp": [999]})])
    with pytest.raises(InputError, match="after treatment began in 1 row"):
        add(records=late, index_time="start")
    dropped = add(records=late, index_time="start", late="drop")
    pd.testing.assert_frame_equal(dropped.data, add(index_time="start").data)


def test_repeated_records_are_averaged_and_strangers_left_out():
    extra = pd.DataFrame({"id": ["p", "s", "p"], "day": [3, 4, 5], "sbp": [100, 1, NAN]})
    with pytest.warns(MtcnnlstmWarning) as caught:
        data, history = add(records=pd.concat([RECORDS, extra]))
    assert ["averaged" in str(each.message) for each in caught] == [False, True]
    np.testing.assert_array_equal(history.read(data)[1], [110, 130, NAN])


def test_irregular_times_are_binned_to_the_nearest_of_an_even_grid():
    rng = np.random.default_rng(0)
    day = rng.uniform(0, 100, 500)
    records = pd.DataFrame({"id": rng.integers(0, 50, 500), "day": day, "sbp": day})
    with pytest.warns(MtcnnlstmWarning, match="binned to 11, which averaged 36% of the readings"):
        data, history = add(pd.DataFrame({"id": np.arange(50.0)}), records, max_times=11)
    assert 4.5 < np.nanmax(np.abs(history.read(data) - history.times)) <= 5


def test_new_people_get_the_earlier_grid():
    history = add(index_time="start").trajectory
    people = pd.DataFrame({"id": [1, 2], "start": [100, 100]})
    records = pd.DataFrame({"id": 1, "day": [50, 94, 100], "sbp": [1, 2, 3]})
    with pytest.warns(MtcnnlstmWarning, match="1 row of the records, beyond"):
        data, same = add(people, records, index_time="start", like=history)
    np.testing.assert_array_equal(same.read(data), [[2, 3], [NAN, NAN]])
    assert np.isnan(history.read(add(people, records[:0], like=history).data)).all()
    with pytest.raises(InputError, match="`index_time`, as when it was made"):
        add(people, records, like=history)


@pytest.mark.parametrize(
    ("people", "records", "message"),
    [
        (PEOPLE.assign(id="p"), RECORDS, "one row per person"),
        (PEOPLE, RECORDS.assign(id="P"), "Spell the identifiers alike"),
        (PEOPLE, RECORDS.assign(id=["p", None, "q"]), "'id' is missing"),
        (PEOPLE, RECORDS.assign(day=[1, NAN, 2]), "'day' is missing"),
        (PEOPLE, RECORDS.assign(day="2020-01-01"), "'day' must hold numbers or dates"),
        (PEOPLE, RECORDS.assign(day=as_dates(RECORDS.day)), "both as dates"),
        (PEOPLE, RECORDS[:2], "fewer than two distinct times"),
        (PEOPLE, RECORDS[:0], "fewer than two distinct times"),
        (PEOPLE.assign(**{"sbp[1]": 0}), RECORDS, "already has"),
    ],
)
def test_unusable_records_are_refused(people, records, message):
    with pytest.raises(InputError, match=message):
        add(people, records, index_time="start")


def test_long_identifiers_are_matched_exactly_or_refused():
    ids = 1_500_000_000_000_000_000 + np.arange(2)
    people = pd.DataFrame({"id": ids})
    records = pd.DataFrame({"id": ids[[1, 0]], "day": [1, 2], "sbp": [120, 130]})
    wide, history = add_history(people, records, "id", "day", "sbp")
    np.testing.assert_array_equal(history.read(wide), [[np.nan, 130], [120, np.nan]])
    with pytest.raises(InputError, match="'id' has more digits"):
        add_history(people, records.astype(float), "id", "day", "sbp")
