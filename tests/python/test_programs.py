"""Compiled programs: the same on any number of threads, and kept on disk for the next process."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mtcnnlstm.learners.network import disk_cache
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
