"""Work on a Dask cluster gives the serial result, even if a worker dies."""

import os

import pandas as pd
import pytest

from mtcnnlstm import (
    Control,
    InputError,
    fit_mtcnnlstm,
    perturbation_analysis,
    run_study,
    simulate_copula_paper,
)

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


def test_a_study_survives_the_death_of_a_worker(client, tmp_path):
    home, marker = os.getpid(), tmp_path / "died"

    def fatal_once(n, seed):
        if os.getpid() != home and not marker.exists():
            marker.touch()
            os._exit(1)
        return simulate_copula_paper(n, seed=seed)

    options = {"n": 200, "draws": 6, "methods": "ipw", "seed": 1, "summarize": False}
    spread = run_study(fatal_once, client=client, folder=tmp_path / "draws", **options)
    assert marker.exists()
    pd.testing.assert_frame_equal(spread, run_study(**options), check_exact=True)


def test_a_perturbation_grid_is_the_same_on_workers(client, study):
    options = {"methods": "ipw", "kind": ["misclassified", "published"], "seed": 1}
    spread = perturbation_analysis(study, client=client, **options)
    pd.testing.assert_frame_equal(spread, perturbation_analysis(study, **options), check_exact=True)


def test_repeats_are_the_same_on_workers(client, study):
    arguments = study.data, study.outcomes[0], "z", study.covariates
    options = {"seed": 1, "control": Control(repeats=2, steps=50), "progress": False}
    spread = fit_mtcnnlstm(*arguments, client=client, **options)
    serial = fit_mtcnnlstm(*arguments, **options)
    assert spread.ate().equals(serial.ate())
    assert spread.cate(study.data).equals(serial.cate(study.data))


def test_only_a_client_is_a_client():
    with pytest.raises(InputError, match="`client` must be"):
        run_study(n=200, methods="ipw", client=4)
