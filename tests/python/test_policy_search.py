"""The search for a rule's tree, against brute force, and the conditions that it cuts by."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from mtcnnlstm.data.covariates import Covariates
from mtcnnlstm.policy.bins import binned
from mtcnnlstm.policy.search import Search, treats
from mtcnnlstm.policy.tree import Node


def every_rule(codes, depth, rows, shares, least):
    """List whom every tree treats among `rows`."""
    rules = [np.zeros(len(codes), bool), rows]
    for column, code in product(range(codes.shape[1]), range(codes.max())) if depth else ():
        below = codes[:, column] <= code
        sides = rows & below, rows & ~below
        if min(shares @ side for side in sides) >= max(least, 1e-9):
            both = product(*(every_rule(codes, depth - 1, side, shares, least) for side in sides))
            rules += [one | other for one, other in both]
    return rules


@pytest.mark.parametrize("least", [0, 0.15])
@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_what_brute_force_does(seed, depth, least):
    rng = np.random.default_rng(seed)
    codes, shares = rng.integers([4, 2, 3], size=(40, 3)), rng.dirichlet(np.ones(40))
    rewards = shares * rng.normal(0.3 * (seed % 3 - 1), size=40)
    rules = np.array(every_rule(codes, depth, np.full(40, True), shares, least))
    search = Search(codes, rewards[:, None], shares, least)
    for budget in (1, 0.5, 0.2, 0.03, 0):
        chosen = treats(search.best(depth, budget), codes)
        assert shares @ chosen <= budget + 1e-9
        best = (rules @ rewards)[rules @ shares <= budget + 1e-9].max()
        assert rewards @ chosen == pytest.approx(best, abs=1e-7)


def every_value(codes, depth, rows, rewards, shares):
    """List the reward and the share treated of every tree among `rows`, with any arm in a leaf."""
    values = [(0, 0), *((reward, shares @ rows) for reward in rows @ rewards)]
    for column, code in product(range(codes.shape[1]), range(codes.max())) if depth else ():
        sides = rows & (codes[:, column] <= code), rows & (codes[:, column] > code)
        if all(side.any() for side in sides):
            one, other = (every_value(codes, depth - 1, side, rewards, shares) for side in sides)
            values += list((one[:, None] + other).reshape(-1, 2))
    return np.array(values)


def value_of(tree, codes, rows, rewards):
    if isinstance(tree, bool):
        return tree * (rows @ rewards).max()
    below = codes[:, tree[0]] <= tree[1]
    return sum(
        value_of(side, codes, rows & own, rewards)
        for side, own in zip(tree[2:], (below, ~below), strict=True)
    )


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_the_search_among_four_arms_finds_what_brute_force_does(seed, depth):
    rng, rows = np.random.default_rng(seed), np.full(40, True)
    codes, shares = rng.integers([4, 2, 3], size=(40, 3)), rng.dirichlet(np.ones(40))
    rewards = shares[:, None] * rng.normal(size=(40, 3))
    values, search = (
        every_value(codes, depth, rows, rewards, shares),
        Search(codes, rewards, shares),
    )
    for budget in (1, 0.5, 0.2, 0):
        tree = search.best(depth, budget)
        assert shares @ treats(tree, codes) <= budget + 1e-9
        best = values[values[:, 1] <= budget + 1e-9, 0].max()
        assert value_of(tree, codes, rows, rewards) == pytest.approx(best, abs=1e-7)


@pytest.mark.parametrize("budget", [1, 0.2])
def test_a_deeper_tree_is_no_worse_and_keeps_the_budget(budget):
    codes = np.random.default_rng(0).integers(6, size=(2000, 4))
    shares = np.full(2000, 1 / 2000)
    rewards = shares * np.where((codes[:, :3] > 1).all(axis=1), 1, -1)
    search = Search(codes, rewards[:, None], shares)
    two, three = (treats(search.best(depth, budget), codes) for depth in (2, 3))
    assert shares @ three <= budget + 1e-9
    assert rewards @ three > rewards @ two
    assert budget < 1 or np.array_equal(three, rewards > 0)


def test_a_split_that_earns_less_than_its_penalty_is_not_made():
    codes, shares = np.arange(100)[:, None] // 10, np.full(100, 0.01)
    rewards = shares * np.where(codes[:, 0] == 0, -0.05, 1)
    assert Search(codes, rewards[:, None], shares, penalty=0.004).best(2) == (0, 0, False, True)
    assert Search(codes, rewards[:, None], shares, penalty=0.006).best(2) is True


def mixed_table():
    rng = np.random.default_rng(1)
    columns = {
        "age": rng.integers(20, 90, 600),
        "marker": np.where(rng.random(600) < 0.2, np.nan, rng.lognormal(size=600)),
        "smoker": rng.random(600) < 0.3,
        "site": pd.Categorical(rng.choice(["c", "b", "a", None], 600), ["c", "b", "a"]),
        "entry": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(9, size=600), "D"),
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("helped", "stated"),
    [
        (lambda d: d.age > 60, "age > 60"),
        (lambda d: d.smoker, "smoker = 1"),
        (lambda d: d.marker.isna(), "marker is missing"),
        (lambda d: d.site.isin(["a", "c"]), "site is 'c' or 'a'"),
        (lambda d: d.site != "b", "site is 'c' or 'a' or missing"),
        (lambda d: d.entry <= "2020-01-04", "entry <= 2020-01-04"),
    ],
)
def test_a_tree_is_stated_in_the_tables_own_terms(helped, stated):
    data, shares = mixed_table(), np.full(600, 1 / 600)
    covariates, rewards = (
        Covariates.learn(data, list(data)),
        shares * (helped(data).to_numpy() - 0.5),
    )
    columns = binned(covariates, rewards[:, None], shares)
    codes = np.column_stack([each.codes for each in columns])
    tree = Node.of(
        Search(codes, rewards[:, None], shares).best(2), columns, shares, rewards[:, None], 0
    )
    assert [path for path, node in tree.paths() if node.arm == 1] == [(stated,)]
    np.testing.assert_array_equal(tree.arms(covariates), helped(data))
    assert tree.share_treated(0) == pytest.approx(helped(data).mean())


def test_every_bin_is_exactly_its_condition_and_cuts_have_few_digits():
    data, rng = mixed_table(), np.random.default_rng(2)
    covariates = Covariates.learn(data, list(data))
    for column in binned(covariates, rng.normal(size=(600, 1)), np.full(600, 1 / 600)):
        for code, condition in enumerate(column.conditions):
            np.testing.assert_array_equal(condition.met(covariates), column.codes <= code)
            assert condition.cut == round(condition.cut, 4)
