"""What an instrument does: who complies with it, and the effect of the offer itself."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array, chunks
from ..core.errors import require_level
from ..crossfit.models import joined
from ..crossfit.replicate import Replicate
from ..crossfit.split import certain
from ..crossfit.state import CrossFit
from ..features.columns import Columns
from ..inference.anderson_rubin import mean_limits
from ..inference.estimates import Estimates
from ..inference.intervals import interval_table, tests
from ..inference.rubin import rubin
from ..scores.table import ScoreTable
from .average import ate
from .history_summaries import summarised

# The usual rule of thumb for the first stage's F statistic.
WEAK = 10
_COLUMNS_AT_ONCE = 25


def of_offer(fit: CrossFit) -> CrossFit:
    """Return the same fit, as one of the instrument's own effects."""
    if fit.imputed:
        return joined(list(map(of_offer, fit.imputed)))
    view = replace(fit, complier_effects=())
    view.kept("replicates", lambda: fit.replicates)
    return view


def intention_to_treat(fit: CrossFit, **options: Any) -> pd.DataFrame:
    """Estimate the effect of the offer itself, whether or not people take it up.

    The options and the table are those of `ate`, and `arm` and `reference` are the instrument's
    values. This needs neither the exclusion restriction nor monotonicity. See `compliers` for an
    example.
    """
    return ate(of_offer(fit), **options)


def compliers(fit: CrossFit, *, level: float = 0.95) -> pd.DataFrame:
    """Estimate the shares of compliers, of always-takers and of never-takers.

    Compliers take the treatment under one value of the instrument and not under the other. Their
    share is the first stage, and its `f_statistic` is the square of estimate over standard error:
    below 10, the instrument is called weak. The weights are those of the first outcome's effect.

    Examples
    --------
    >>> from mtcnnlstm import Continuous, fit_mtcnnlstm
    >>> data = study.data.assign(took=study.data["z"] * (study.data["x3"] > -0.5))
    >>> fit = fit_mtcnnlstm(data, Continuous("y1"), "took", ["x1", "x2"], instrument="z", seed=1)
    >>> fit.compliers()["term"].tolist()
    ['compliers', 'always-takers', 'never-takers']
    >>> fit.complier_profile()["covariate"].tolist()
    ['x1', 'x2']
    >>> fit.intention_to_treat()[["arm", "reference"]].to_numpy().tolist()
    [[1, 0]]
    """
    ones = np.ones((len(fit.sample), 1))
    uptake = fit.kept("uptake", lambda: rubin([_times_uptake(f, ones) for f in fit.imputations]))
    less, more = np.argsort(uptake.value)
    # Rows: compliers, always-takers and never-takers. Each is a constant plus arm means.
    constants, jacobian = (
        np.array([0.0, 0, 1]),
        np.array([[-1.0, 1], [1, 0], [0, -1]])[:, [less, more]],
    )
    if certain(fit.sample, less):
        jacobian[1:] = [0 * jacobian[0], -jacobian[0]]
    if certain(fit.sample, more):
        constants[1:], jacobian[1:] = [1, 0], [-jacobian[0], 0 * jacobian[0]]
    shares = uptake.mapped(constants + jacobian @ uptake.value, jacobian)
    table = interval_table(shares, level).drop(columns="p_value").clip(0, 1)
    statistic = shares.value[0] ** 2 / max(shares.covariance[0, 0], 1e-12)
    terms = pd.DataFrame({"term": ["compliers", "always-takers", "never-takers"]})
    return terms.join(table).assign(f_statistic=[statistic, np.nan, np.nan])


def complier_profile(fit: CrossFit, *, level: float = 0.95) -> pd.DataFrame:
    """Estimate the compliers' mean of each covariate, beside the whole study's `mean`.

    A number's mean is among those for whom it is known. Each level of a category has a row, and so
    has being missing. See `compliers` for an example.
    """
    require_level(level)
    tables, records = list(map(summarised, fit.imputations)), []
    columns = Columns.learn(covariates := tables[0]).as_shown(covariates)
    means = np.mean([columns.moments(each, fit.sample.weights[None])[0][0] for each in tables], 0)
    for part in chunks(len(columns), _COLUMNS_AT_ONCE) if len(columns) else ():
        some, both = Columns(columns.source[part], columns.level[part], columns.fill[part]), []
        for each, own in zip(fit.imputations, tables, strict=True):
            known = some.known(own)
            values = np.hstack([(some.transform(own) - means[part]) * known, known])
            both.append(_times_uptake(each, values))
        for j, mean in enumerate(means[part]):
            pair = (2 * np.array([[j], [j + len(some)]]) + [0, 1]).ravel()
            shift = rubin([_ratio(each.take(pair)) for each in both])
            limits = mean + mean_limits(shift, 0, tests(shift, level)[1][0])
            bounds = (-np.inf, np.inf) if np.isnan(some.level[j]) else (0, 1)
            estimate, low, high = np.clip([mean + shift.value[0], *limits], *bounds)
            records.append((mean, estimate, shift.error[0], low, high))
    table = pd.DataFrame(
        records, columns=["mean", "estimate", "std_error", "conf_low", "conf_high"]
    )
    return pd.DataFrame({"covariate": columns.names(covariates)}).join(table)


def weakness_note(fit: CrossFit) -> str | None:
    """Say so if there is an instrument, and it is weak."""
    if not fit.complier_effects or (first := compliers(fit).iloc[0])["f_statistic"] >= WEAK:
        return None
    return (
        f"The instrument '{fit.treatment.name}' is weak: it changes uptake by "
        f"{first['estimate']:.1%} (F = {first['f_statistic']:.1f}). Intervals stay valid and may "
        "be unbounded; read those, and not the estimates or their standard errors."
    )


def _times_uptake(fit: CrossFit, values: Array) -> Estimates:
    """Estimate the mean of each column times the uptake, under each offer."""

    def means(replicate: Replicate) -> Estimates:
        residuals = replicate.uptake.times_uptake(values)
        table = ScoreTable.of(replicate.balancing(0), residuals, replicate.target("all"))
        return replace(table, df=np.resize(replicate.table(0).df, len(table.df))).estimates(
            fit.sample.clusters
        )

    return fit.estimate(means)


def _ratio(means: Estimates) -> Estimates:
    """From a numerator's and a denominator's two means, to what `mean_limits` takes."""
    gradients = np.kron(np.eye(2), [-1, 1])
    numerator, denominator = gradients @ means.value
    value, (above, below) = numerator / (denominator or 1e-12), gradients / (denominator or 1e-12)
    return means.mapped(np.repeat([value, 1], 2), np.repeat([above - value * below, below], 2, 0))
