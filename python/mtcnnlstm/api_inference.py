"""Public names and fit methods: inference."""

from .checks import censoring, regression, verdicts, weighting
from .checks import rootogram as counts
from .effects import average, curves, joint
from .heterogeneity import calibration, conditional, projection, ranking, subgroups
from .reports import figures
from .sensitivity import confounding, misclassification

__all__: list[str] = []


class Methods:
    """Methods of a fit, as `name = module.function`."""

    arm_means = average.arm_means
    survival_curves = curves.survival_curves
    vcov = joint.vcov
    joint_test = joint.joint_test

    group_test = subgroups.group_test
    group_differences = subgroups.group_differences
    best_linear_projection = projection.best_linear_projection
    calibration_test = calibration.calibration_test
    rate = ranking.rate
    toc = ranking.toc
    cate_interval = conditional.cate_interval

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
