"""Threads, broken libraries, Keras's saved models, and the permissions of saved files."""

import builtins
import os

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mtcnnlstm import fit_mtcnnlstm
from mtcnnlstm.core.files import write_atomically
from mtcnnlstm.core.threads import one_blas_thread


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_overlapping_fits_give_back_the_threads_when_the_last_ends():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_a_missing_openmp_is_explained_before_any_training(study, monkeypatch):
    def without_openmp(name, *args, real=builtins.__import__, **options):
        if name == "lightgbm":
            raise OSError("Library not loaded: libomp.dylib")
        return real(name, *args, **options)

    monkeypatch.setattr(builtins, "__import__", without_openmp)
    done = []
    with pytest.raises(ImportError, match="brew install libomp"):
        fit_mtcnnlstm(study.data, study.outcomes, "z", study.covariates, progress=done.append)
    assert not done


@pytest.mark.filterwarnings("ignore")
def test_a_saved_keras_model_keeps_our_loss_of_the_same_name(tmp_path):
    import keras

    from mtcnnlstm import losses

    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(loss=losses.poisson)
    model.save(tmp_path / "model.keras")
    loss = keras.saving.load_model(tmp_path / "model.keras").loss
    assert float(loss(np.zeros((1, 1)), np.full((1, 1), -1.0))[0]) == pytest.approx(np.exp(-1))


def test_a_new_file_has_the_permissions_of_any_other_in_its_folder(tmp_path):
    (tmp_path / "plain").write_bytes(b"")
    write_atomically(tmp_path / "saved", b"content")
    assert sorted(os.listdir(tmp_path)) == ["plain", "saved"]
    assert (tmp_path / "saved").stat().st_mode == (tmp_path / "plain").stat().st_mode
