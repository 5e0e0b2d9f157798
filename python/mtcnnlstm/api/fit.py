"""The fitted model that users hold. Each method is written in the module of its topic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from ..checks import balance as arm_balance
from ..checks import censoring, held_out, regression, verdicts, weighting
from ..checks import rootogram as counts
from ..crossfit.state import CrossFit
from ..effects import at_risk, average, curves, histories, individual, joint, support
from ..effects import compliers as instruments
from ..effects import dose_response as doses
from ..explain import shapley
from ..heterogeneity import calibration, conditional, projection, ranking, sorted_groups, subgroups
from ..heterogeneity import row_scores as scores
from ..policy import curves as rules
from ..policy import value
from ..reports import description, figures, predicted, report, tables
from ..reports import effect_table as headline
from ..reports import subgroups as forest
from ..reports import summary as results
from ..reports import table_one as baseline
from ..reports.results import giving_results
from ..sensitivity import confounding, misclassification
from ..sensitivity import e_values as evidence
from ..storage.saving import Saved
from ..treatments.base import DOSE, INSTRUMENT, SEVERAL_ARMS, TWO_ARMS
from . import predictor as predictors
from . import rule


def _only_with[Method: Callable[..., Any]](*designs: str) -> Callable[[Method], Method]:
    """Have a result refused, by its name, for any other design."""

    def restricted(method: Method) -> Method:
        @wraps(method)
        def checked(fit: CrossFit, *args: Any, **options: Any) -> Any:
            fit.treatment.require(f"{method.__name__}()", designs)
            return method(fit, *args, **options)

        return cast(Method, checked)

    return restricted


_of_arms = _only_with(TWO_ARMS, SEVERAL_ARMS)
_of_arms_or_offer = _only_with(TWO_ARMS, SEVERAL_ARMS, INSTRUMENT)
_of_instrument = _only_with(INSTRUMENT)


@giving_results
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(CrossFit, Saved, kind="fit"):
    """The result of `fit_mtcnnlstm`."""

    ate = average.ate
    arm_means = _of_arms_or_offer(average.arm_means)
    survival_curves = _of_arms_or_offer(curves.survival_curves)
    numbers_at_risk = at_risk.numbers_at_risk
    dose_response = _only_with(DOSE)(doses.dose_response)
    compliers = _of_instrument(instruments.compliers)
    complier_profile = _of_instrument(instruments.complier_profile)
    intention_to_treat = _of_instrument(instruments.intention_to_treat)
    vcov = joint.vcov
    joint_test = joint.joint_test

    cate = individual.cate
    predict = individual.predict
    cate_interval = conditional.cate_interval
    covariate_support = support.covariate_support
    cate_summary = _only_with(TWO_ARMS)(predicted.cate_summary)
    shap_values = shapley.shap_values
    history_curves = histories.history_curves
    history_importance = histories.history_importance

    group_test = subgroups.group_test
    group_differences = subgroups.group_differences
    best_linear_projection = _of_arms(projection.best_linear_projection)
    calibration_test = _of_arms(calibration.calibration_test)
    rate = _of_arms(ranking.rate)
    toc = _of_arms(ranking.toc)
    cate_groups = _of_arms(sorted_groups.cate_groups)
    cate_groups_test = _of_arms(sorted_groups.cate_groups_test)
    cate_groups_profile = _of_arms(sorted_groups.cate_groups_profile)
    row_scores = _of_arms(scores.row_scores)

    learn_policy = _of_arms(rule.learn_policy)
    policy_value = _of_arms(value.policy_value)
    policy_budget = _of_arms(rules.policy_budget)
    policy_tradeoff = _of_arms(rules.policy_tradeoff)

    checks = verdicts.checks
    balance = arm_balance.balance
    overlap = _of_arms_or_offer(weighting.overlap)
    propensities = _of_arms_or_offer(weighting.propensities)
    censoring_support = censoring.censoring_support
    compare_fit = regression.compare_fit
    rootogram = counts.rootogram
    confounding_sensitivity = _of_arms(confounding.confounding_sensitivity)
    e_values = _of_arms(evidence.e_values)
    misclassification_sensitivity = _only_with(TWO_ARMS)(
        misclassification.misclassification_sensitivity
    )

    table_one = baseline.table_one
    effect_table = headline.effect_table
    subgroup_effects = forest.subgroup_effects
    write_report = report.write_report

    plot = figures.plot
    describe = description.describe
    summary = results.summary
    metrics = held_out.metrics
    glance = tables.glance
    augment = tables.augment

    predictor = predictors.predictor

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), "", results.as_text(results.brief(self.ate()))])
