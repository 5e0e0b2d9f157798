#' Sensitivity to unmeasured confounding and to a misrecorded treatment
#'
#' `confounding_sensitivity()` bounds each average effect, allowing for a confounder that was not
#' measured. `bound.low` and `bound.high` are the most that it could move the estimate, and
#' `conf.low` and `conf.high` add sampling error. `robustness` is the share, equal on both sides, at
#' which a bound reaches zero, and `robustness.interval` that at which the interval does.
#'
#' `e_values()` gives VanderWeele and Ding's E-value, RR + sqrt(RR (RR - 1)): the least risk ratio
#' with both treatment and outcome that could explain the effect. `e.value.interval` is that of the
#' limit nearer to 1. The `basis` is a risk ratio (for a censored time, by its horizon), a ratio of
#' means or rates, or for a continuous outcome exp(0.91 d), with d the effect in standard
#' deviations. `confounding_sensitivity()` shows them beside its bounds.
#'
#' `misclassification_sensitivity()` corrects each average effect for errors in the recorded
#' treatment. It assumes that, given the true arm, errors are unrelated to the covariates and the
#' outcomes, and that censoring and missing outcomes are unrelated to the true arm, given the
#' recorded one and the covariates. The rates are taken as known. A known `propensity` is that of
#' the true arm.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @param benchmark Names of covariates. Each adds a row for a confounder as strong as it is, which
#'   takes one refit without it. A named list leaves out each of its sets together.
#' @param outcome_share The shares of the outcome's residual variance that the confounder explains.
#' @param treatment_share The matching shares of the variance of the inverse probability weights.
#'   By default, equal.
#' @param target `"all"`, `"treated"` or `"control"`.
#' @param sensitivity,specificity The chances that a treated person is recorded as treated, and a
#'   control as a control. Every pair is tried. Rates that the fitted propensity rules out are
#'   refused. The default is those of 1, 0.95, 0.9 and 0.85 that it allows.
#' @return A data frame. `autoplot()` draws those of the two analyses.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' confounding_sensitivity(fit)
#' e_values(fit)
#' autoplot(misclassification_sensitivity(fit, c(1, 0.9), c(1, 0.9)))
#' @export
confounding_sensitivity <- function(fit, benchmark = NULL, ..., outcome_share = c(0.01, 0.03, 0.1),
                                    treatment_share = NULL, target = "all", estimand = NULL,
                                    horizon = NULL, outcomes = NULL, level = 0.95,
                                    progress = TRUE) {
  check_no_dots(...)
  table <- call_fit(
    fit, "confounding_sensitivity",
    benchmark = benchmark, outcome_share = outcome_share, treatment_share = treatment_share,
    target = target, estimand = estimand, horizon = horizon, outcomes = outcomes, level = level,
    progress = progress_callback(progress, "Refitting")
  )
  as_result(table, "confounding")
}

#' @rdname confounding_sensitivity
#' @export
e_values <- function(fit, ..., target = "all", estimand = NULL, horizon = NULL, outcomes = NULL,
                     level = 0.95) {
  check_no_dots(...)
  call_fit(
    fit, "e_values",
    target = target, estimand = estimand, horizon = horizon, outcomes = outcomes, level = level
  )
}

#' @rdname confounding_sensitivity
#' @export
misclassification_sensitivity <- function(fit, sensitivity = NULL, specificity = NULL, ...,
                                          estimand = NULL, horizon = NULL, outcomes = NULL,
                                          level = 0.95) {
  check_no_dots(...)
  table <- call_fit(
    fit, "misclassification_sensitivity",
    sensitivity = sensitivity, specificity = specificity, estimand = estimand, horizon = horizon,
    outcomes = outcomes, level = level
  )
  as_result(table, "misrecorded")
}
