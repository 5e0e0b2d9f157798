"""Every check in one table, each with a verdict and advice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..crossfit.state import CrossFit
from ..effects.compliers import WEAK, compliers, weakness_note
from ..effects.history_summaries import summarised
from ..effects.positivity import (
    MOST_EXPLAINED,
    POOR_SHARE,
    explained_share,
    overlap_note,
    unsupported_share,
)
from ..features.columns import Columns
from ..inference.estimates import count_units, effective_size, totals
from ..outcomes import Count
from ..outcomes.followed import Followed
from .balance import balance
from .censoring import RARELY_FOLLOWED, censoring_support
from .regression import compare_fit
from .rootogram import rootogram
from .weighting import overlap, own_weights

# The check, what it concerns, its value, the limit, whether it passed, and what failing means.
Verdict = tuple[str, str, float, float, bool, str]


def checks(fit: CrossFit) -> pd.DataFrame:
    """Run the checks that apply: check, subject, value, limit, passed, and `advice` on failure.

    The limits are rules of thumb. Passing them all does not rule out unmeasured confounding.

    Examples
    --------
    >>> list(fit.checks()["check"][:2])
    ['balance', 'overlap']
    """
    table = pd.DataFrame(
        [*_balance(fit), *_overlap(fit), *_design(fit), *_follow_up(fit), *_models(fit)],
        columns=["check", "subject", "value", "limit", "passed", "advice"],
    )
    return table.assign(advice=table["advice"].where(~table["passed"], ""))


def _balance(fit: CrossFit) -> Iterator[Verdict]:
    sample, table = fit.sample, balance(fit)
    if not len(gaps := table["after"].abs().dropna()):
        return
    # A covariate that few rows have is noisier, and confounds only those.
    covariates = summarised(fit)
    known = np.resize(Columns.learn(covariates).known(covariates).mean(axis=0), len(table))
    worst = (gaps * np.sqrt(known[gaps.index])).idxmax()
    name, gap = table["covariate"][worst], gaps[worst]
    if sample.coding.ordered:
        sizes = [effective_size(totals(sample.weights, sample.clusters))]
        fault = f"'{name}' has a correlation of {gap:.2f} with the dose"
    else:
        sizes = list(np.mean(list(map(_effective_sizes, fit.imputations)), axis=0))
        fault = f"the arms differ in '{name}' by {gap:.2f} standard deviations"
    # In a small study, chance alone leaves gaps above the usual 0.1.
    limit = max(0.1, ndtri(1 - 0.025 / len(gaps)) * np.sqrt(np.sum(1 / np.sort(sizes)[:2])))
    limit /= np.sqrt(known[worst])
    remedy = ': compare it with target="overlap"' * ("overlap" in fit.treatment.targets)
    advice = f"After weighting, {fault}. The estimate leans on the outcome model there{remedy}."
    yield "balance", name, gap, limit, gap <= limit, advice


def _effective_sizes(fit: CrossFit) -> list[float]:
    weights, sample = own_weights(fit, "all"), fit.sample
    return [effective_size(totals(weights * mine, sample.clusters)) for *_, mine in sample.strata()]


def _overlap(fit: CrossFit) -> Iterator[Verdict]:
    name, note = fit.treatment.name, overlap_note(fit)
    if fit.sample.coding.ordered:
        yield "overlap", name, explained_share(fit), MOST_EXPLAINED, note is None, note or ""
        return
    yield "overlap", name, unsupported_share(fit), POOR_SHARE, note is None, note or ""
    for arm, row in enumerate(overlap(fit).itertuples()):
        limit, size = max(row.rows / 4, 20), row.effective_rows
        advice = (
            f"The {row.rows:,.0f} rows of the {fit.treatment.phrase(arm)} are worth {size:,.0f} "
            "after weighting. A few rows may decide the estimate, and its interval may be too "
            "short."
        )
        yield "effective rows", str(row.arm), size, limit, size >= limit, advice


def _design(fit: CrossFit) -> Iterator[Verdict]:
    sample = fit.sample
    if fit.complier_effects:
        note, statistic = weakness_note(fit), compliers(fit)["f_statistic"][0]
        yield "instrument strength", fit.treatment.name, statistic, WEAK, note is None, note or ""
    if sample.clusters is not None:
        count = count_units(sample.weights > 0, sample.clusters)
        advice = f"There are only {count} clusters, so the intervals are approximate."
        yield "clusters", sample.roles.get("cluster", ""), count, 20, count >= 20, advice


def _follow_up(fit: CrossFit) -> Iterator[Verdict]:
    if not any(isinstance(outcome, Followed) for outcome in fit.outcomes):
        return
    worst = censoring_support(fit).groupby("outcome", sort=False)["rarely_followed"].max()
    for name, share in worst.items():
        advice = (
            f"In one arm, {share:.0%} of rows have under a {RARELY_FOLLOWED:.0%} chance of staying "
            f"uncensored in '{name}' until the horizon. Choose an earlier horizon."
        )
        yield "censoring", name, share, 0.05, share <= 0.05, advice


def _models(fit: CrossFit) -> Iterator[Verdict]:
    for row in compare_fit(fit).query("metric == 'log_likelihood'").itertuples():
        rows = fit.sample.observed[fit.position(row.outcome)].present.sum()
        loss, limit = (row.regression - row.model) / rows, 0.02 + 5 / rows
        advice = (
            f"A plain regression predicts '{row.outcome}' better on held-out rows. Do not rely on "
            "the individual effects; the average effect leans on the propensity."
        )
        yield "held-out fit", row.outcome, loss, limit, not loss > limit, advice
    if not any(isinstance(outcome, Count) for outcome in fit.outcomes):
        return
    for row in rootogram(fit, largest=0).itertuples():
        rows = fit.sample.observed[fit.position(row.outcome)].present.sum()
        gap, limit = abs(row.observed - row.expected) / rows, max(0.03, 1.5 / np.sqrt(rows))
        advice = (
            f"'{row.outcome}' has {row.observed:,.0f} zeros where the model expects "
            f"{row.expected:,.0f}. Look at the rootogram, and try another `family`."
        )
        yield "zeros", row.outcome, gap, limit, gap <= limit, advice
