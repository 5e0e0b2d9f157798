#' Average treatment effects
#'
#' Each effect is treated minus control on the outcome's own scale: a mean, a risk, a mean count or
#' rate, or the restricted mean survival time up to the horizon. An arm's rate is its
#' standardised events over its standardised person-time. The estimate is doubly robust: it averages
#' the predictions of a regression, or of the network if that predicts better, and corrects them by
#' weights that balance the covariates.
#'
#' With [arms()], each arm is compared with the reference. With a [dose()], the effect is the slope
#' of [dose_response()] over the study's doses, by least squares. With an instrument, it is the
#' effect on [compliers()].
#'
#' @param fit A result of [fit_mtcnnlstm()].
#' @param x,object A fit, for the methods.
#' @param ... Must be empty, except in `tidy()`, which passes it to `ate()`, and in `vcov()` and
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
#' @param conf.level The confidence level, for `tidy()`.
#' @param data The data that the model was fitted to. A restored fit needs it for a column that is
#'   not a covariate.
#' @param bootstrap Take standard errors from resamples of rows, or of clusters: `"scores"`
#'   resamples their influence, and `"refit"` fits the model again on each. The estimates stay the
#'   same.
#' @param draws,seed The number of resamples (1,000 of scores, 100 refits) and their seed (the
#'   fit's).
#' @param progress Whether a long computation shows a bar.
#' @param conf.int Whether to include the interval.
#' @param parm Names or positions of effects, as `coef()` has them. By default, all.
#' @return `ate()` gives a data frame with a row per outcome and the columns `outcome`, `estimand`,
#'   `estimate`, `std.error`, `conf.low`, `conf.high` and `p.value`. The group, and a horizon,
#'   target or contrast that was asked for, have columns too, and subgroups show their `rows` with
#'   a known outcome and the `events` among those. `autoplot()` draws it, and `tidy()`
#'   gives the same table. `arm_means()` gives the means that are compared, had everybody been in
#'   each arm. With [arms()], the columns `arm` and `reference` say which are compared.
#'
#'   `coef()` gives a named vector, and `confint()` and `vcov()` matrices. `joint_test()` gives
#'   Wald's test of no effect on any outcome.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' ate(fit)
#' ate(fit, target = "treated", estimand = "hazard_ratio", horizon = 1826)
#' autoplot(ate(fit, by = "sex", simultaneous = TRUE))
#' arm_means(fit, estimand = "survival", horizon = 1826)
#' tidy(fit, conf.level = 0.9)
#' confint(fit)
#' vcov(fit)
#' joint_test(fit)
#' @export
ate <- function(fit, ..., target = "all", contrast = "difference", estimand = NULL, horizon = NULL,
                by = NULL, outcomes = NULL, pairs = "reference", sample = FALSE,
                simultaneous = FALSE, level = 0.95, data = NULL, bootstrap = NULL, draws = NULL,
                seed = NULL, progress = TRUE) {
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

#' @rdname ate
#' @export
tidy.mtcnnlstm <- function(x, conf.int = TRUE, conf.level = 0.95, # nolint: object_name_linter.
                           ...) {
  check_options(list(...), setdiff(names(formals(ate)), c("fit", "...", "level")))
  effects <- ate(x, ..., level = conf.level)
  if (conf.int) effects else effects[setdiff(names(effects), c("conf.low", "conf.high"))]
}

#' @rdname ate
#' @export
coef.mtcnnlstm <- function(object, ...) {
  check_no_dots(...)
  effects <- kept_result(object, "effects")
  stats::setNames(effects$estimate, effect_names(effects))
}

# As vcov() has them.
effect_names <- function(effects) {
  if (is.null(effects[["reference"]])) {
    return(effects$outcome)
  }
  sprintf("%s: %s - %s", effects$outcome, effects$arm, effects$reference)
}

#' @rdname ate
#' @export
confint.mtcnnlstm <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  effects <- average_effects(object, level)
  limits <- cbind(effects$conf.low, effects$conf.high)
  tails <- format(50 * (1 + c(-level, level)), trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(effect_names(effects), paste(tails, "%"))
  if (missing(parm)) {
    return(limits)
  }
  if (!all(parm %in% if (is.numeric(parm)) seq_len(nrow(limits)) else rownames(limits))) {
    abort_input(sprintf("`parm` must pick among the outcomes %s.", quoted(rownames(limits))))
  }
  limits[if (is.numeric(parm)) parm else as.character(parm), , drop = FALSE]
}
