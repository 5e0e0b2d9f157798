"""The fitted model that users hold. Each method is written in the module of its topic."""

from __future__ import annotations

from dataclasses import dataclass

from ..checks import censoring, held_out, regression, verdicts, weighting
from ..checks import rootogram as counts
from ..crossfit.state import CrossFit
from ..effects import average, curves, histories, individual, joint, support
from ..explain import shapley
from ..heterogeneity import calibration, conditional, projection, ranking, sorted_groups, subgroups
from ..heterogeneity import row_scores as scores
from ..policy import curves as rules
from ..policy import value
from ..reports import description, figures, predicted, tables
from ..reports import summary as results
from ..reports.arms import naming_arms
from ..sensitivity import confounding, misclassification
from ..storage.saving import Saved
from . import predictor as predictors
from . import rule


@naming_arms
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(CrossFit, Saved, kind="fit"):
    """The result of `fit_mtcnnlstm`."""

    ate = average.ate
    arm_means = average.arm_means
    survival_curves = curves.survival_curves
    vcov = joint.vcov
    joint_test = joint.joint_test

    cate = individual.cate
    predict = individual.predict
    cate_interval = conditional.cate_interval
    covariate_support = support.covariate_support
    cate_summary = predicted.cate_summary
    shap_values = shapley.shap_values
    history_curves = histories.history_curves
    history_importance = histories.history_importance

    group_test = subgroups.group_test
    group_differences = subgroups.group_differences
    best_linear_projection = projection.best_linear_projection
    calibration_test = calibration.calibration_test
    rate = ranking.rate
    toc = ranking.toc
    cate_groups = sorted_groups.cate_groups
    cate_groups_test = sorted_groups.cate_groups_test
    cate_groups_profile = sorted_groups.cate_groups_profile
    row_scores = scores.row_scores

    learn_policy = rule.learn_policy
    policy_value = value.policy_value
    policy_budget = rules.policy_budget
    policy_tradeoff = rules.policy_tradeoff

    checks = verdicts.checks
    balance = weighting.balance
    overlap = weighting.overlap
    propensities = weighting.propensities
    censoring_support = censoring.censoring_support
    compare_fit = regression.compare_fit
    rootogram = counts.rootogram
    confounding_sensitivity = confounding.confounding_sensitivity
    misclassification_sensitivity = misclassification.misclassification_sensitivity

    plot = figures.plot
    describe = description.describe
    summary = results.summary
    metrics = held_out.metrics
    glance = tables.glance
    augment = tables.augment

    predictor = predictors.predictor

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), "", results.as_text(self.ate())])
