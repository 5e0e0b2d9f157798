#' Average treatment effects
#'
#' With Y(a) the outcome under arm a, an effect is E\[Y(1)\] - E\[Y(0)\]: a
#' difference in means, in risks or in mean counts. For a count with an exposure it is one in rates,
#' E\[events(a)\] / E\[exposure(a)\]. For a censored time T it is one in restricted mean survival
#' time, E\[min(T(a), horizon)\].
#'
#' The estimate is doubly robust (augmented minimax linear estimation; Hirshberg and Wager, 2021).
#' It averages the predictions of an outcome model, and corrects them by a sum of residuals whose
#' weights balance the covariates. Censoring gets augmented inverse probability of censoring
#' weights (IPCW).
#'
#' With [arms()], each arm is compared with the reference. With a [dose()], the effect is the slope
#' of [dose_response()] over the study's doses, by least squares. With an instrument, it is the
#' effect on [compliers()].
#'
#' @param fit A result of [fit_mtcnnlstm()].
#' @param object A fit, for `vcov()`.
#' @param ... Must be empty, except in `vcov()` and
#'   `joint_test()`, which take `target`, `contrast`, `estimand`, `horizon`, `outcomes` and
#'   `sample`, and for `vcov()` also `pairs`.
#' @param target Whom to average over: `"all"`, `"treated"`, `"control"`, or `"overlap"`, which
#'   weights people by e(1 - e) for a propensity e. With [arms()], an arm's label means those who
#'   had it.
#' @param contrast `"difference"` or `"ratio"`. A ratio's interval and p-value are worked out on the
#'   log scale; `std.error / estimate` is the standard error of its logarithm. `"nnt"` is the number
#'   needed to treat to prevent one event, and is negative for a harm. If the difference's interval
#'   holds zero, `through.infinity` is true: the interval runs up from `conf.low` to infinity, and
#'   on from minus infinity to `conf.high`.
#' @param estimand `"any"` is the risk that a count is above zero. For a censored time, `"survival"`
#'   and `"risk"` are probabilities at the horizon, and, in comparisons of the arms' averages,
#'   `"hazard_ratio"` is the ratio of their marginal cumulative hazards there. A competing cause
#'   also has `"time_lost"`, and recurrent events have the `"rate"` while alive. Several may be
#'   given. Outcomes that have none of them keep their default.
#' @param horizon Another horizon for censored times, or several.
#' @param by The name of a column, measured before treatment, that defines subgroups.
#' @param outcomes Names of the outcomes to report. By default, all.
#' @param pairs With [arms()], `"all"` compares every arm with every other.
#' @param sample Whether the interval is for the effect in these very rows, given their covariates,
#'   and not in the population that they come from. The estimate is the same.
#' @param simultaneous Whether intervals and p-values hold for all rows of the table at once.
#' @param level The confidence level.
#' @param data The data that the model was fitted to. A restored fit needs it for a column that is
#'   not a covariate.
#' @param bootstrap Take standard errors from resamples of rows, or of clusters: `"scores"`
#'   resamples their influence, and `"refit"` fits the model again on each. The estimates stay the
#'   same.
#' @param draws,seed The number of resamples (1,000 of scores, 100 refits) and their seed (the
#'   fit's).
#' @param progress Whether a long computation shows a bar.
#' @return `ate()` gives a data frame with a row per outcome and the columns `outcome`, `estimand`,
#'   `estimate`, `std.error`, `conf.low`, `conf.high` and `p.value`, and then its `contrast`,
#'   `target` and any `horizon`. Any two such tables stack with `rbind()`, and `plot()` draws one.
#'   [arms()] add `arm` and `reference`. Subgroups add their own column, their name as `subgroup`,
#'   their `rows` with a known outcome and the `events` among those. Multiple imputation adds
#'   Barnard and Rubin's `df`, and the fraction of missing information, `fmi`.
#'
#'   `arm_means()` gives the means that are compared, had everybody been in each arm. `vcov()` gives
#'   a matrix, and `joint_test()` Wald's test of no effect on any outcome.
#' @seealso [tidy.mtcnnlstm()], [effect_table()].
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' ate(fit)
#' ate(fit, target = "treated", estimand = "hazard_ratio", horizon = 1826)
#' autoplot(ate(fit, by = "sex", simultaneous = TRUE))
#' arm_means(fit, estimand = "survival", horizon = 1826)
#' vcov(fit)
#' joint_test(fit)
#' @export
ate <- function(fit, ..., target = "all", contrast = "difference", estimand = NULL, horizon = NULL,
                by = NULL, outcomes = NULL, pairs = "reference", sample = FALSE,
                simultaneous = FALSE, level = 0.95, data = NULL, bootstrap = NULL, draws = NULL,
                seed = NULL, progress = TRUE) {
  if (is_for("riskRegression", fit)) {
    return(pass_to("riskRegression", fit, sys.call(), parent.frame()))
  }
  check_no_dots(...)
  check_by(by)
  changed <- list(estimand, horizon, by, outcomes, data, bootstrap, draws, seed)
  usual <- identical(
    list(target, contrast, pairs, sample, simultaneous),
    list("all", "difference", "reference", FALSE, FALSE)
  )
  if (usual && all(vapply(changed, is.null, NA))) {
    return(average_effects(fit, level))
  }
  table <- call_fit(
    fit, "ate",
    target = target, contrast = contrast, estimand = estimand, horizon = horizon, by = by,
    outcomes = outcomes, pairs = pairs, sample = sample, simultaneous = simultaneous, level = level,
    data = later_columns(fit, by, data), bootstrap = bootstrap, draws = draws, seed = seed,
    progress = progress_callback(progress, "Bootstrap"), .keep = by
  )
  as_result(table, "effects")
}

# The usual table is kept with the fit, so that a restored fit gives it without Python.
average_effects <- function(fit, level, call = caller_env()) {
  check_fit(fit, call)
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) {
    abort_input("The confidence level must be one number between 0 and 1.", call = call)
  }
  table <- if (identical(level, 0.95)) {
    kept_result(fit, "effects", call)
  } else {
    call_fit(fit, "ate", level = level, .call = call)
  }
  as_result(table, "effects")
}

#' @rdname ate
#' @export
arm_means <- function(fit, ..., target = "all", estimand = NULL, horizon = NULL, by = NULL,
                      outcomes = NULL, sample = FALSE, level = 0.95, data = NULL) {
  check_no_dots(...)
  check_by(by)
  call_fit(
    fit, "arm_means",
    target = target, estimand = estimand, horizon = horizon, by = by, outcomes = outcomes,
    sample = sample, level = level, data = later_columns(fit, by, data), .keep = by
  )
}

#' @rdname ate
#' @importFrom stats vcov
#' @export
vcov.mtcnnlstm <- function(object, ..., by = NULL, data = NULL) {
  covariance <- as.matrix(call_comparison(object, "vcov", by, data, list(...), keep = TRUE))
  rownames(covariance) <- colnames(covariance)
  covariance
}

#' @rdname ate
#' @export
joint_test <- function(fit, ..., by = NULL, data = NULL) {
  call_comparison(fit, "joint_test", by, data, list(...))
}
