"""What is ambiguous or wrong is refused before training, with the column and the remedy."""

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm import Binary, Continuous, Count, InputError, Survival, Trajectory, fit_mtcnnlstm
from mtcnnlstm.study.sample import read_sample

ROW = np.arange(120)
DATA = pd.DataFrame({"z": ROW % 2, "age": 20 + ROW / 3, "cost": np.sin(ROW)}).assign(
    site=np.resize(["north", "south", "west"], 120),
    ill=ROW // 2 % 2,
    visits=ROW % 5,
    years=1 + ROW % 3,
    time=ROW // 2,
    died=ROW % 7 > 1,
)
CALL = {
    "outcomes": [
        Continuous("cost"),
        Binary("ill"),
        Count("visits", exposure="years"),
        Survival("time", "died"),
    ],
    "treatment": "z",
    "covariates": ["age", "site"],
}


class TrainingBegan(Exception):
    pass


@pytest.fixture(autouse=True)
def no_training(monkeypatch):
    def stop(*arguments):
        raise TrainingBegan

    monkeypatch.setattr("mtcnnlstm.crossfit.state.cross_fit", stop)


def cycle(*values):
    return [values[row % len(values)] for row in ROW]


def first(value, name):
    return [value, *DATA[name][1:]]


def refusal(data=DATA, **changes):
    with pytest.raises(InputError) as caught:
        fit_mtcnnlstm(data, **(CALL | changes), progress=False)
    return str(caught.value)


def test_the_table_that_the_other_tests_spoil_is_accepted():
    with pytest.raises(TrainingBegan):
        fit_mtcnnlstm(DATA, **CALL, progress=False)


@pytest.mark.parametrize(
    ("name", "values", "fault", "remedy"),
    [
        ("age", cycle("1,5", "20,25", "1.234,5"), "numbers stored as text", "decimal commas"),
        ("age", first("n/a", "age"), "beside 'n/a'", "missing-value codes"),
        ("age", cycle(".", ".", ".", "4.5", ".", ".", "7"), "numbers stored as text", "Convert"),
        ("age", cycle("$1,200", "$35"), "numbers stored as text", "Convert"),
        ("age", cycle("01/02/2024", "03/02/2024"), "dates stored as text", "Convert it to dates"),
        ("age", cycle("5 January 2020", "Feb 7, 2021", "03MAR2019"), "dates stored as text", ""),
        ("age", first(np.inf, "age"), "infinite in 1 row", "set them to missing"),
        ("age", first(1.7e308, "age"), "too extreme", "Change its units"),
        ("age", DATA.age * 1e-200, "too extreme", "Change its units"),
        ("age", cycle([1], [2]), "one value per row", ""),
        ("site", [f"P{row}" for row in ROW], "like an identifier", "Leave it out"),
        ("site", pd.Categorical(ROW), "like an identifier", "Leave it out"),
        ("site", cycle("north", "North"), "only by case or spaces", "Spell them alike"),
        ("site", cycle("fit", "\ufb01t"), "look alike: 'fit' and '\\ufb01t'", "Spell them alike"),
        ("site", cycle("north", "north\u00a0"), "only by case or spaces", "Spell them alike"),
        ("site", cycle("Li\u00e8ge", "lie\u0300ge"), "only by case or spaces", "Spell them alike"),
        ("site", cycle("north", "north\u200b"), "'north\\u200b'", "Spell them alike"),
        ("z", 1, "0 rows in its control arm", "check the column"),
        ("z", "drug", "two values, but has 1", "Recode it"),
        ("z", cycle(0, 1, 2), "two values, but has 3", 'Arms("z"'),
        ("z", np.nan, "all are missing", "Recode it"),
        ("z", cycle("drug", "placebo"), "not clear", "`treated`"),
        ("z", pd.Categorical(cycle("drug", "no")), "not clear", "`treated`"),
        ("z", cycle("drug", "Drug ", "placebo"), "only by case or spaces", "Spell them alike"),
        ("z", first(None, "z"), "missing in 1 row", "Remove those rows"),
        ("z", ROW < 9, "9 rows in its treated arm", "add data"),
        ("cost", cycle("1,5", "2,5"), "must hold numbers", "decimal mark"),
        ("cost", first(-np.inf, "cost"), "infinite in 1 row", "Correct"),
        ("cost", DATA.cost * 1e200, "too extreme", "Change its units"),
        ("cost", 3.0, "one value in all rows", "Leave it out"),
        ("cost", DATA.cost.where(DATA.z == 1), "0 rows of the control arm", "add data"),
        ("ill", cycle(1, 1, 2, 2), "not clear", "`event`"),
        ("ill", pd.Categorical(cycle(1, 1, 2, 2)), "not clear", "`event`"),
        ("ill", cycle("well", "well", "sick", "sick"), "not clear", "`event`"),
        ("ill", ROW < 3, "has the event in 1 row of the treated arm", "Check its coding"),
        ("visits", first(-1, "visits"), "negative in 1 row", "Correct them"),
        ("visits", first(2.5, "visits"), "not a whole number in 1 row", "continuous"),
        ("visits", first(1e6 + 0.5, "visits"), "not a whole number", "continuous"),
        ("years", first(0, "years"), "not positive in 1 row", "must be positive"),
        ("years", first(np.nan, "years"), "missing or not positive", "correct or remove"),
        ("time", first(-1, "time"), "negative in 1 row", "from the start of follow-up"),
        ("time", first(np.inf, "time"), "infinite in 1 row", "Correct"),
        ("time", pd.to_datetime(ROW, unit="D"), "must hold numbers", "Convert it"),
        ("died", cycle(0, 1, 2), "Competing risks", "1 for the event"),
        ("died", cycle(1, 1, 2, 2), "not clear which is the event", "1 for the event"),
        ("died", pd.Categorical(cycle("dead", "dead", "living")), "not clear", "1 for the event"),
        ("died", pd.Categorical(cycle("alive", "dead", "dead")), "not clear", "1 for the event"),
        ("died", DATA.z, "0 rows of the control arm", "Check its coding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_column_is_named_with_its_fault_and_the_remedy(name, values, fault, remedy):
    message = refusal(DATA.assign(**{name: values}))
    assert [part for part in (f"'{name}'", fault, remedy) if part not in message] == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"covariates": ["age", "z"]}, "'z' is both the treatment and a covariate"),
        ({"covariates": ["died"]}, "'died' is both an outcome and a covariate"),
        ({"covariates": ["age", "age"]}, "'age' is given twice"),
        ({"covariates": ["AGE"]}, "no column 'AGE'. Did you mean 'age'?"),
        ({"covariates": [3]}, "`covariates` must list column names"),
        ({"covariates": [], "model": "copula"}, "published networks need covariates"),
        ({"propensity": 1}, "strictly between 0 and 1, not 1."),
        ({"propensity": np.nan}, "strictly between 0 and 1, not nan."),
        ({"propensity": DATA.age}, "a column's name, or one probability"),
        ({"covariates": Trajectory("h", ["age", "years"], [1, 2], index_time="at")}, "column 'at'"),
        ({"outcomes": ["cost"]}, "Continuous(...)"),
        ({"outcomes": Binary("z")}, "'z' is both the treatment and an outcome"),
        ({"outcomes": [Count("visits"), Continuous("visits")]}, "'visits' is given twice"),
        ({"outcomes": Count("visits", exposure="visits")}, "both an outcome and `exposure`"),
        ({"outcomes": Survival("time")}, "'time' needs its event column"),
        ({"outcomes": Survival("time", "died", 60)}, "Choose a horizon of at most 59."),
        ({"treatment": DATA.z}, "`treatment` must be a column's name"),
        ({"treated": "drug"}, "'z' has no value 'drug'. Choose one of '0', '1'"),
        ({"weights": "cost"}, "'cost' is both an outcome and `weights`"),
        ({"weights": "age", "propensity": "age"}, "'age' is both `weights` and `propensity`"),
        ({"propensity": "age"}, "'age' is not strictly between 0 and 1 in 120 rows"),
        ({"cluster": "site"}, "only 3 of the clusters of 'site'"),
        ({"data": DATA.assign(w=-1), "weights": "w"}, "'w' is missing or negative"),
        ({"data": DATA.assign(w=0), "weights": "w"}, "'w' gives every row a weight of zero"),
        ({"data": DATA.assign(c=cycle(*"abcdefG", "g")), "cluster": "c"}, "only by case"),
        ({"data": DATA[[*DATA, "age"]]}, "2 columns called 'age'. Rename them"),
        ({"data": pd.DataFrame({"age;z;cost": ["1;0;2"]})}, "again with the right separator"),
        ({"data": DATA.to_numpy()}, "must be a pandas DataFrame"),
        ({"data": DATA.head(0)}, "'z' must have two values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_call_is_explained(changes, expected):
    assert expected in refusal(**changes)


@pytest.mark.parametrize("horizon", [0, -1, np.inf, np.nan, "365", pd.Timedelta(days=3)])
def test_a_horizon_is_a_positive_number(horizon):
    with pytest.raises(InputError, match="horizon of 'time' must be a positive number"):
        Survival("time", "died", horizon)


def test_an_outcome_takes_one_name():
    with pytest.raises(InputError, match="takes the names of columns, not list"):
        Continuous(["cost", "age"])


@pytest.mark.parametrize(
    "time", [DATA.time / 7, (DATA.time / 59 * 0.7).astype("float32")], ids=["double", "single"]
)
def test_the_horizon_that_a_refusal_offers_is_accepted(time):
    data = DATA.assign(time=time)
    offered = refusal(data, outcomes=Survival("time", "died", 99)).split()[-1].rstrip(".")
    for horizon in (float(offered), float(f"{time.max():.7g}")):
        with pytest.raises(TrainingBegan):
            fit_mtcnnlstm(data, Survival("time", "died", horizon), "z", "age", progress=False)


def test_the_default_horizon_leaves_a_tenth_of_each_arm_at_risk():
    data, outcome = DATA.assign(time=DATA.time * (1 + DATA.z)), Survival("time", "died")
    sample = read_sample(data, [outcome], "z", ["age"])
    assert outcome.prepare(sample.observed[0], sample).horizon == 54


def test_new_rows_with_an_unseen_level_or_arm_are_refused():
    data = DATA.assign(z=cycle("placebo", "drug"))
    sample = read_sample(data, CALL["outcomes"], "z", ["site"], "drug")
    with pytest.raises(InputError, match=r"'site' has levels .* not seen: 'east'\. Recode"):
        sample.covariates.read(data.assign(site=first("east", "site")))
    with pytest.raises(InputError, match=r"'z' must be one of .* but holds 'surgery'\. Recode"):
        sample.treatment.read(data.assign(z=cycle("surgery", "drug")))
