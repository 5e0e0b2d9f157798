#' Do effects differ between people?
#'
#' * `group_test()` tests that the effect is the same in all groups of `by`, and
#'   `group_differences()` compares each group with the first. Equal ratios are in general unequal
#'   differences, so the answer depends on the contrast.
#' * `best_linear_projection()` finds the linear function of some covariates that is closest to the
#'   true effect.
#' * `calibration_test()` regresses the effect on its held-out prediction. The term `"mean"` is 1 if
#'   the average prediction is right. `"differential"` is 1 if the differences between predictions
#'   are right, and its p-value tests that there is no heterogeneity. It has no estimate if the
#'   model predicts one effect for everybody.
#' * `toc()` estimates the average effect among those ranked first, less that in all. `rate()` gives
#'   two areas under that curve, `"autoc"` and `"qini"`, and tests that the ranking beats chance.
#'
#' `best_linear_projection()` passes a forest on to grf's function of that name.
#'
#' The p-values of `calibration_test()` and `rate()` are one-sided: the alternative hypothesis is a
#' positive coefficient, or a ranking that is better than chance. Folds train on each other, so
#' each fold is tested alone and Bonferroni's rule combines them.
#'
#' @inheritParams ate
#' @param ... Must be empty, except in `group_test()` and `group_differences()`, which take
#'   `target`, `contrast`, `estimand`, `horizon`, `outcomes` and `sample` as [ate()] does.
#' @param covariates Names of columns measured before treatment. By default, the fit's covariates.
#'   A factor is compared with its first level. A history gives its level, trend, last value and
#'   number of readings.
#' @param target `"all"` or `"overlap"`.
#' @param simultaneous Whether intervals and p-values hold at once for all the differences, or for
#'   all the terms of an outcome.
#' @param priority The name of a numeric column to rank by, made without these outcomes. By default,
#'   the held-out predicted effect.
#' @param descending Whether the largest values come first. If not, the smallest do, and the test is
#'   whether those rows have the most negative effects.
#' @param shares The proportions of people taken. By default 0.1, 0.15, ..., 1.
#' @return A data frame. `autoplot()` draws those of `best_linear_projection()` and `toc()`.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' group_test(fit, "sex")
#' group_differences(fit, "sex", estimand = "hazard_ratio")
#' best_linear_projection(fit)
#' calibration_test(fit)
#' rate(fit)
#' autoplot(toc(fit, "age"))
#' @name heterogeneity
NULL

#' @rdname heterogeneity
#' @export
group_test <- function(fit, by, ..., data = NULL) {
  check_string(by, "by", "the name of one column")
  call_comparison(fit, "group_test", by, data, list(...))
}

#' @rdname heterogeneity
#' @export
group_differences <- function(fit, by, ..., simultaneous = FALSE, level = 0.95, data = NULL) {
  check_string(by, "by", "the name of one column")
  call_comparison(
    fit, "group_differences", by, data, list(...),
    simultaneous = simultaneous, level = level
  )
}

#' @rdname heterogeneity
#' @export
best_linear_projection <- function(fit, covariates = NULL, ..., target = "all", estimand = NULL,
                                   horizon = NULL, outcomes = NULL, simultaneous = FALSE,
                                   level = 0.95, data = NULL) {
  if (is_for("grf", fit)) {
    return(pass_to("grf", fit, sys.call(), parent.frame()))
  }
  check_no_dots(...)
  table <- call_fit(
    fit, "best_linear_projection",
    covariates = covariates, target = target, estimand = estimand, horizon = horizon,
    outcomes = outcomes, simultaneous = simultaneous, level = level,
    data = later_columns(fit, covariates, data)
  )
  as_result(table, "projection")
}

#' @rdname heterogeneity
#' @export
calibration_test <- function(fit, ..., estimand = NULL, horizon = NULL, outcomes = NULL,
                             level = 0.95) {
  check_no_dots(...)
  call_fit(
    fit, "calibration_test",
    estimand = estimand, horizon = horizon, outcomes = outcomes, level = level
  )
}

#' @rdname heterogeneity
#' @export
rate <- function(fit, priority = NULL, ..., descending = TRUE, estimand = NULL, horizon = NULL,
                 outcomes = NULL, level = 0.95, data = NULL) {
  check_no_dots(...)
  call_fit(
    fit, "rate",
    priority = priority, descending = descending, estimand = estimand, horizon = horizon,
    outcomes = outcomes, level = level, data = later_columns(fit, priority, data)
  )
}

#' @rdname heterogeneity
#' @export
toc <- function(fit, priority = NULL, ..., shares = NULL, descending = TRUE, estimand = NULL,
                horizon = NULL, outcomes = NULL, level = 0.95, data = NULL) {
  check_no_dots(...)
  table <- call_fit(
    fit, "toc",
    priority = priority, shares = shares, descending = descending, estimand = estimand,
    horizon = horizon, outcomes = outcomes, level = level, data = later_columns(fit, priority, data)
  )
  as_result(table, "toc")
}

#' Intervals for conditional effects
#'
#' An interval for the mean effect among people with each row's covariates. It is not an interval
#' for one person's own effect, which no study can observe.
#'
#' The estimate is that of [cate()], and `std.error` allows for its bias as well as its variance.
#' Coverage is aimed at on average over people like those in the study: it is lower where the true
#' effect jumps or varies in ways that the data cannot detect, and nothing is promised for
#' [unsupported][covariate_support()] rows.
#'
#' @param fit A result of [fit_mtcnnlstm()].
#' @param newdata Rows with the covariates. By default the fit's own, from held-out models.
#' @param ... Must be empty.
#' @param arm,doses As in [cate()]. Without an `arm`, each of the [arms()] is compared with the
#'   reference.
#' @param level The confidence level.
#' @return A data frame with the columns `row`, `outcome`, `estimate`, `std.error`, `conf.low` and
#'   `conf.high`. `autoplot()` draws it.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' cate_interval(fit, data.frame(age = c(45, 70), nodes = c(1, 8)))
#' @export
cate_interval <- function(fit, newdata = NULL, ..., arm = NULL, doses = NULL, level = 0.95) {
  check_no_dots(...)
  table <- call_fit(
    fit, "cate_interval", new_frame(fit, newdata),
    arm = arm, doses = doses, level = level
  )
  as_result(table, "conditional")
}
