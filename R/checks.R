#' Check a fit
#'
#' `checks()` runs every check that applies, and gives each a verdict and, if it fails, advice.
#' [summary()] reports the failures. The limits are rules of thumb, and passing them all does not
#' rule out unmeasured confounding. The tables behind the verdicts are:
#'
#' * `balance()`: standardised differences between the arms, `before` and `after` weighting. The
#'   weights are those that the average effect really uses, negative ones included. They are chosen
#'   to balance the covariates, so judge overlap by the propensities. With a [dose()], they are
#'   correlations with it. A history has rows for its level, trend, last value and readings.
#' * `overlap()`: each arm's propensities, the effective sample size that they give, and the number
#'   of rows whose weight is `negative`, which means extrapolation.
#' * `propensities()`: each row's held-out probability of treatment, or of each of three or more
#'   [arms()].
#' * `censoring_support()`: follow-up until the horizon, and the chance of staying uncensored.
#' * `compare_fit()`: held-out [metrics()] beside those of a linear, logistic, log-linear or Cox
#'   regression on the same folds.
#' * `rootogram()`: rows observed at each count, and rows expected from the held-out models.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @param outcome The outcome whose weights to use. By default, the first.
#' @param largest The largest count. By default their 99th percentile, or 50 if that is less.
#' @return A data frame. `autoplot()` draws those of `balance()`, `propensities()` and
#'   `rootogram()`.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' checks(fit)
#' overlap(fit)
#' censoring_support(fit)
#' compare_fit(fit)
#' autoplot(balance(fit))
#' autoplot(propensities(fit))
#' @export
checks <- function(fit, ...) {
  check_no_dots(...)
  call_fit(fit, "checks")
}

#' @rdname checks
#' @export
balance <- function(fit, ..., target = "all", outcome = NULL) {
  check_no_dots(...)
  as_result(call_fit(fit, "balance", target = target, outcome = outcome), "balance")
}

#' @rdname checks
#' @export
overlap <- function(fit, ..., target = "all") {
  check_no_dots(...)
  call_fit(fit, "overlap", target = target)
}

#' @rdname checks
#' @export
propensities <- function(fit, ...) {
  check_no_dots(...)
  as_result(call_fit(fit, "propensities"), "propensities")
}

#' @rdname checks
#' @export
censoring_support <- function(fit, ..., horizon = NULL, outcomes = NULL) {
  check_no_dots(...)
  call_fit(fit, "censoring_support", horizon = horizon, outcomes = outcomes)
}

#' @rdname checks
#' @export
compare_fit <- function(fit, ...) {
  check_no_dots(...)
  call_fit(fit, "compare_fit")
}

#' @rdname checks
#' @export
rootogram <- function(fit, ..., largest = NULL, outcomes = NULL) {
  check_no_dots(...)
  as_result(call_fit(fit, "rootogram", largest = largest, outcomes = outcomes), "rootogram")
}
