"""The package's own models as estimators: cross-fitted, or a single fit as published."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..api.fit import Fit
from ..core.arrays import Array
from ..core.errors import InputError
from ..crossfit.models import Model
from ..effects.individual import predicted_effects
from ..effects.positivity import caveats
from ..outcomes import Outcome
from ..published.fitting import fit_published
from ..reports.predicted import summarize_effects
from .problem import SCALES, MethodResult, MethodResults, Problem, plug_in


def cross_fitted(model: str, problem: Problem) -> MethodResults:
    """Return what `fit_mtcnnlstm`, `ate` and `cate` give."""

    fit = Fit.train(problem.sample, problem.outcomes, model, problem.control, problem.seed)
    response, link = (_effects(fit, each) for each in SCALES)
    note, results = " ".join(caveats(fit)), {}
    for row in fit.ate(level=problem.level).itertuples():
        name, limits = row.outcome, (row.conf_low, row.conf_high)
        results[name, "response"] = MethodResult(
            row.estimate, row.std_error, limits, "doubly robust", response[name], note
        )
        results[name, "link"] = plug_in(link[name], problem.sample.weights)
    return results


def as_published(model: str, problem: Problem) -> MethodResults:
    """Train on the paper's split, and bootstrap the test rows' predictions as it does."""
    refuse_weights(problem)
    data, outcomes, covariates = _table(problem)
    options = {"seed": problem.seed, "control": problem.control, "progress": False}
    fit = fit_published(data, outcomes, "(treatment)", covariates, model=model, **options)  # type: ignore[arg-type]
    tested = ~fit.training | fit.training.all()
    method = "percentile" if model == "functional" else "normal"
    return {
        (name, scale): papers_interval(np.where(tested, cate, np.nan), method, problem)
        for scale in SCALES
        for name, cate in _effects(fit, scale).items()
    }


def _effects(fit: Model, scale: str) -> dict[str, Array]:
    effects = predicted_effects(fit, None, fit.treatment.contrasts(), scale)
    return dict(zip(fit.names, effects[..., 0], strict=True))


def refuse_weights(problem: Problem) -> None:
    """Refuse a sample that the papers' procedure would misrepresent."""
    if "weights" in problem.sample.roles:
        raise InputError("The published procedure cannot use weights.")


def papers_interval(cate: Array, method: str, problem: Problem) -> MethodResult:
    """Bootstrap the predicted effects that are not NaN."""
    effects = pd.DataFrame({"effect": cate}).dropna()
    row = summarize_effects(effects, method=method, level=problem.level, seed=problem.seed).iloc[0]
    return MethodResult(
        row["mean"],
        row["resampling_se"],
        (row["low"], row["high"]),
        "resampled predictions",
        cate,
        "The papers' interval. It holds the model fixed, so it is not valid for the effect.",
    )


def _table(problem: Problem) -> tuple[pd.DataFrame, list[Outcome], list]:
    """Write the sample as a table, in which each role of a circular design has its own column."""
    sample, outcomes = problem.sample, []
    data = {"(treatment)": sample.assigned}
    for outcome, observed in zip(problem.outcomes, sample.observed, strict=True):
        coded, values = outcome.as_columns(observed)
        outcomes.append(coded)
        data |= values
    columns = tuple(
        replace(item, name=f"{item.name} (covariate)") if item.name in data else item
        for item in sample.covariates.columns
    )
    frame = replace(sample.covariates, columns=columns).frame()
    covariates = [item.trajectory or item.name for item in columns]
    return pd.concat([frame, pd.DataFrame(data)], axis=1), outcomes, covariates
