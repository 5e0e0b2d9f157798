"""Compiled programs: the same on any number of threads, and kept on disk for the next process."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mtcnnlstm import Control
from mtcnnlstm.data.observed import Values
from mtcnnlstm.features.coding import Coding
from mtcnnlstm.learners.likelihoods import Gaussian
from mtcnnlstm.learners.network import disk_cache
from mtcnnlstm.learners.network.plans import Plan
from mtcnnlstm.learners.network.stack import train_stacks
from mtcnnlstm.learners.recipes import LEAN
from mtcnnlstm.learners.tasks import Task
from tests.python.test_saving import run_python

# So many covariates that XLA would split its loops among threads.
WIDE_FIT = """
import hashlib, os, sys
import numpy as np, pandas as pd
from mtcnnlstm import Continuous, Control, fit_mtcnnlstm

rng = np.random.default_rng(0)
data = pd.DataFrame(rng.normal(size=(600, 150))).add_prefix("x")
covariates = list(data)
data = data.assign(z=rng.binomial(1, 0.5, 600), y=data.x1 + rng.normal(size=600))
control = Control(steps=30, repeats=1, threads=int(sys.argv[1]))
fit = fit_mtcnnlstm(
    data, Continuous("y"), "z", covariates, propensity=0.5, seed=1, control=control, progress=False
)
assert not any("XLA" in name for name in os.environ)
print(hashlib.sha256(fit.ensembles[0].stack.weights["linear"].tobytes()).hexdigest())
"""
FILES = {"graph": b"nodes", "code.pb": b"instructions"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MTCNNLSTM_PROGRAM_CACHE", str(tmp_path / "my programs"))
    return tmp_path / "my programs"


def test_neither_the_threads_nor_the_cache_change_a_weight(folder):
    compiled = run_python(WIDE_FIT, 1)
    (entry,) = folder.iterdir()
    assert len(disk_cache.read(entry.stem)) == 2
    written = entry.stat().st_ino
    assert run_python(WIDE_FIT, 2) == compiled
    # XLA would have left code under another name, had it not found this.
    assert [each.stat().st_ino for each in folder.iterdir()] == [written]
    entry.write_bytes(entry.read_bytes()[:-1000])
    assert run_python(WIDE_FIT, 2) == compiled
    assert len(disk_cache.read(entry.stem)) == 2


def test_a_likelihood_that_is_edited_under_the_same_name_is_compiled_again(folder):
    def trained(factor):
        class Own(Gaussian):
            def loss(self, outputs, value, auxiliary, weight):
                return super().loss(outputs, factor * value, auxiliary, weight)

        rng, control = np.random.default_rng(0), Control(steps=60)
        x, arm, folds = rng.normal(size=(200, 4)), np.arange(200) % 2, np.arange(200) // 40
        task = Task(Own(), Values(x[:, 0]), Coding.of_arms(2), arm, np.ones(200), folds)
        inputs = {"linear": np.float32(x), "ramps": np.zeros((200, 1, 4), np.float32)}
        runs = [LEAN.run(np.array([200]), control)]
        plan = Plan("default", inputs, [task], task.coding.values, np.arange(5), np.ones(1), runs)
        (stack,) = train_stacks([plan], control, rng, lambda share: None)
        return np.corrcoef(stack.predict(inputs)[0][0].mean(axis=(0, 1, 3)), x[:, 0])[0, 1]

    assert trained(1) > 0.9
    assert trained(-1) < -0.9
    assert not folder.exists()


def test_a_package_that_changed_under_a_running_process_stores_nothing(monkeypatch):
    monkeypatch.setattr(disk_cache, "LOADED", np.inf)
    assert disk_cache.name_of("one") == disk_cache.name_of("one") != disk_cache.name_of("other")
    monkeypatch.setattr(disk_cache, "LOADED", 0)
    assert disk_cache.name_of("one") is None


def test_a_damaged_or_misnamed_entry_is_not_read(folder):
    disk_cache.write("one", FILES)
    assert disk_cache.read("one") == FILES
    content = (folder / "one.program").read_bytes()
    (folder / "other.program").write_bytes(content)
    assert disk_cache.read("other") == {}
    for damaged in (b"", content[:-1], content.replace(b"nodes", b"modes")):
        (folder / "one.program").write_bytes(damaged)
        assert disk_cache.read("one") == {}


def test_the_entries_used_longest_ago_make_room(folder, monkeypatch):
    for age, name in enumerate(["recent", "old"]):
        disk_cache.write(name, FILES)
        os.utime(folder / f"{name}.program", (0, 1000 - age))
    monkeypatch.setattr(disk_cache, "_MOST_BYTES", 2 * (folder / "old.program").stat().st_size)
    disk_cache.read("old")
    disk_cache.write("new", FILES)
    assert sorted(each.stem for each in folder.iterdir()) == ["new", "old"]


def test_writers_at_the_same_time_leave_a_whole_entry(folder):
    def write_and_read(_):
        disk_cache.write("shared", FILES)
        return disk_cache.read("shared")

    with ThreadPoolExecutor(4) as pool:
        assert all(each == FILES for each in pool.map(write_and_read, range(40)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a user's folders private.")
def test_a_folder_that_others_can_write_to_is_not_used(folder):
    disk_cache.write("one", FILES)
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o777)
    disk_cache.write("other", FILES)
    assert disk_cache.read("one") == {}
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("chosen", ["off", "file/programs"])
def test_without_a_folder_nothing_is_kept(chosen, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MTCNNLSTM_PROGRAM_CACHE", chosen)
    disk_cache.write("one", FILES)
    assert disk_cache.read("one") == {}
    assert os.listdir(tmp_path) == ["file"]
