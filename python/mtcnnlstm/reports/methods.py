"""A paper's methods paragraph, with its references and versions, from the fit itself."""

import platform
import sys
from collections.abc import Iterator

from ..core.errors import rows
from ..core.version import __version__
from ..crossfit.state import CrossFit
from ..outcomes import Outcome
from ..outcomes.causes import Cause
from ..outcomes.followed import Followed
from ..plots.words import whom
from ..treatments.base import DOSE, INSTRUMENT, SEVERAL_ARMS, TWO_ARMS
from ..treatments.labelled import Labelled
from .description import incomplete_rows
from .summary import MISSING_INDICATOR, assumptions

REFERENCES = {
    "Angrist and others, 1996": "Angrist, J. D., Imbens, G. W. and Rubin, D. B. (1996). "
    "Identification of causal effects using instrumental variables. Journal of the American "
    "Statistical Association, 91, 444-455.",
    "Barnard and Rubin, 1999": "Barnard, J. and Rubin, D. B. (1999). Small-sample degrees of "
    "freedom with multiple imputation. Biometrika, 86, 948-955.",
    "Chernozhukov and others, 2022": "Chernozhukov, V., Cinelli, C., Newey, W., Sharma, A. and "
    "Syrgkanis, V. (2022). Long story short: omitted variable bias in causal machine learning. "
    "NBER Working Paper 30302.",
    "Hirshberg and Wager, 2021": "Hirshberg, D. A. and Wager, S. (2021). Augmented minimax linear "
    "estimation. Annals of Statistics, 49, 3206-3227.",
    "Ozenne and others, 2020": "Ozenne, B. M. H., Scheike, T. H., St\u00e6rk, L. and Gerds, T. A. "
    "(2020). On the estimation of average treatment effects with right-censored time to event "
    "outcome and competing risks. Biometrical Journal, 62, 751-763.",
    "Rubin, 1987": "Rubin, D. B. (1987). Multiple Imputation for Nonresponse in Surveys. Wiley.",
    "VanderWeele and Ding, 2017": "VanderWeele, T. J. and Ding, P. (2017). Sensitivity analysis in "
    "observational research: introducing the E-value. Annals of Internal Medicine, 167, 268-274.",
}
_LIBRARIES = "TensorFlow", "LightGBM", "NumPy", "SciPy", "pandas"
_EFFECTS = {
    TWO_ARMS: "average effect of",
    SEVERAL_ARMS: "average effects of",
    DOSE: "least-squares slope of the dose-response curve of",
    INSTRUMENT: "average effect among compliers (Angrist and others, 1996) of",
}
_MOST_NAMED = 30


def versions() -> dict[str, str]:
    """Name the software of this process."""
    loaded = {name: sys.modules.get(name.lower()) for name in _LIBRARIES}
    return {"mtcnnlstm": __version__, "Python": platform.python_version()} | {
        name: module.__version__ for name, module in loaded.items() if module
    }


def methods_text(
    fit: CrossFit, target: str, level: float, subgroups: bool
) -> tuple[str, list[str]]:
    """Return the paragraph, and the references that it cites."""
    text = " ".join([*_question(fit, target), *_estimator(fit, level), *_further(fit, subgroups)])
    return text, [each for cited, each in REFERENCES.items() if cited in text]


def _question(fit: CrossFit, target: str) -> Iterator[str]:
    def words(name: str) -> str:
        return fit.labels.get(name, name)

    compared, against = fit.treatment.compared, ""
    if isinstance(compared, Labelled):
        arms = list(compared.arm_names)
        reference = arms.pop(compared.reference)
        against = f" ({_listed(arms)} against {reference})"
    outcomes = [f"{words(each.name)} ({_estimand(each)})" for each in fit.outcomes]
    yield (
        f"In {rows(len(fit.sample))}, we estimated the {_EFFECTS[fit.treatment.design]} "
        f"{words(compared.name)}{against}{whom(target)} on {_listed(outcomes)}."
    )
    if fit.complier_effects:
        yield f"The instrument was {words(fit.treatment.name)}."
    names = [words(c.name) + " (a history)" * bool(c.trajectory) for c in fit.covariates.columns]
    if len(names) > _MOST_NAMED:
        names = [f"the {len(names):,} covariates of Table 1"]
    yield f"We adjusted for {_listed(names) or 'no covariates'}."


def _estimand(outcome: Outcome) -> str:
    if not isinstance(outcome, Followed):
        return "mean" if outcome.estimand == "mean" else outcome.estimand
    what = {"rmst": "restricted mean survival time", "mean": "mean number of events"}
    rivals = ", with competing risks" * (isinstance(outcome, Cause) and bool(outcome.rivals))
    period = " ".join(filter(None, [outcome.period("up to"), outcome.unit]))
    return f"{what.get(outcome.estimand, 'cumulative incidence')} {period}{rivals}"


def _estimator(fit: CrossFit, level: float) -> Iterator[str]:
    sample = fit.sample
    yield (
        "Estimates are doubly robust, by augmented minimax linear estimation (Hirshberg and Wager, "
        "2021): an outcome model, corrected by weights that balance the covariates. Each nuisance "
        "model combined a ridge regression with a multi-task CNN-LSTM, weighted by their fit in "
        f"{fit.control.folds}-fold cross-validation."
    )
    if sample.propensity is not None:
        yield "The probabilities of treatment were known."
    if any(isinstance(each, Followed) for each in fit.outcomes):
        yield (
            "Censoring was allowed for by augmented inverse probability of censoring weights "
            "(Ozenne and others, 2020)."
        )
    if not all(observed.present.all() for observed in sample.observed):
        yield "Missing outcomes were taken as missing at random, and corrected for by weighting."
    if incomplete_rows(sample):
        yield f"Covariates were missing in {rows(incomplete_rows(sample))}. {MISSING_INDICATOR}"
    if fit.imputed:
        yield (
            f"Results from {len(fit.imputed)} imputed data sets were pooled by Rubin's rules "
            "(Rubin, 1987), with small-sample degrees of freedom (Barnard and Rubin, 1999)."
        )
    design = {"weights": "sampling weights", "cluster": "clustering"}
    allowed = _listed([text for role, text in design.items() if role in sample.roles])
    kind = "are Anderson and Rubin's, and " * bool(fit.complier_effects)
    yield (
        f"The {100 * level:g}% confidence intervals {kind}rest on the influence function"
        f"{f', allowing for {allowed}' if allowed else ''}."
    )
    yield from assumptions(fit)


def _further(fit: CrossFit, subgroups: bool) -> Iterator[str]:
    if subgroups:
        yield "Subgroups were compared by Wald tests of interaction, unadjusted for multiplicity."
    if is_confoundable(fit):
        yield (
            "Sensitivity to unmeasured confounding was assessed by E-values (VanderWeele and Ding, "
            "2017) and by bounds on the omitted variable bias (Chernozhukov and others, 2022)."
        )
    software = dict(fit.metadata.get("versions", {}))
    software |= {"R": r} if (r := fit.metadata.get("r", {}).get("version")) else {}
    used = _listed([f"{name} {version}" for name, version in software.items()])
    yield f"The fit used {used or 'mtcnnlstm'}, with the seed {fit.seed}."


def is_confoundable(fit: CrossFit) -> bool:
    """Say whether the fit has arms whose assignment was not known."""
    return fit.treatment.design in (TWO_ARMS, SEVERAL_ARMS) and fit.sample.propensity is None


def _listed(items: list[str]) -> str:
    comma = "; " if any("," in each for each in items) else ", "
    return " and ".join(filter(None, [comma.join(items[:-1]), *items[-1:]]))
