"""What the tests and the docstring examples share."""

import pytest

import mtcnnlstm


@pytest.fixture(scope="session", autouse=True)
def program_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MTCNNLSTM_PROGRAM_CACHE", str(tmp_path_factory.mktemp("programs")))
        yield


@pytest.fixture(scope="session")
def study():
    return mtcnnlstm.simulate_copula_paper(500, seed=1)


@pytest.fixture(scope="session")
def fit(study):
    return mtcnnlstm.fit_mtcnnlstm(
        study.data, study.outcomes, "z", study.covariates, seed=1, progress=False
    )


@pytest.fixture(autouse=True)
def example_names(request, doctest_namespace, tmp_path_factory):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace["folder"] = tmp_path_factory.mktemp("example")
        for name in ("study", "fit"):
            doctest_namespace[name] = request.getfixturevalue(name)
