#' Several arms, or a dose, as the treatment
#'
#' Give one of these as the `treatment` of [fit_mtcnnlstm()].
#'
#' With `arms()`, one model fits 2 to 12 arms. [ate()] compares each with the reference, or with
#' `pairs = "all"` every arm with every other, and [joint_test()] tests that none differ. Results
#' have the columns `arm` and `reference`, in the treatment column's own labels.
#'
#' With `dose()`, [dose_response()] gives the mean outcome had everybody had each dose, and [ate()]
#' the slope of that curve. Doses may be skewed or negative, have a mass at zero, or take few
#' values.
#'
#' @param name The name of the column.
#' @param reference The label of the reference arm. By default a factor's first used level, or the
#'   least number. Among text it is the one label that reads as a control, or else the first in the
#'   alphabet. With three or more arms the fit does not depend on it.
#' @return An object for the `treatment` of [fit_mtcnnlstm()].
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2), treatment = arms("rx", reference = "Obs"), seed = 1
#' )
#' ate(fit, pairs = "all", simultaneous = TRUE)
#' cate(fit, data.frame(age = c(45, 70), nodes = c(1, 8)), arm = "Lev+5FU")
#' autoplot(survival_curves(fit))
#' @export
arms <- function(name, reference = NULL) {
  check_string(name, "name", "the name of a column")
  structure(list(type = "Arms", name = name, reference = reference), class = "mtcnnlstm_treatment")
}

#' @rdname arms
#' @export
dose <- function(name) {
  check_string(name, "name", "the name of a column")
  structure(list(type = "Dose", name = name), class = "mtcnnlstm_treatment")
}

treatment_name <- function(treatment, call = caller_env()) {
  # A bare column name fails when it is evaluated.
  given <- tryCatch(treatment, error = identity)
  if (inherits(given, "mtcnnlstm_treatment")) {
    return(given$name)
  }
  if (inherits(given, "mtcnnlstm_error")) rlang::cnd_signal(given)
  check_string(given, "treatment", "the name of a column", call)
  given
}

core_treatment <- function(treatment, data) {
  if (is.character(treatment)) {
    treatment
  } else if (treatment$type == "Dose") {
    core_object("Dose", treatment$name)
  } else {
    reference <- labelled_code(data[[treatment$name]], treatment$reference)
    core_object("Arms", treatment$name, reference = reference)
  }
}

# Values that are named by arm cross as a list, since a vector would lose its names.
by_arm <- function(values) {
  if (rlang::is_named(values)) as.list(values) else values
}

#' The dose-response curve
#'
#' Doubly robust estimates of the mean outcome had everybody had each [dose()].
#'
#' @inheritParams ate
#' @param at Doses within the study's range. By default 25, between its 1st and 99th percentiles; or
#'   all its doses, if they are few. Between those few the curve is drawn straight.
#' @param ... Must be empty.
#' @param reference A dose. The estimates are then differences from the mean at that one, with
#'   p-values.
#' @param simultaneous Whether the band holds at all the doses of an outcome at once.
#' @return A data frame with a row per `outcome` and `dose`. `autoplot()` draws it, and shows where
#'   doses were given.
#' @examples
#' fit <- fit_mtcnnlstm(len ~ supp, ToothGrowth, dose("dose"), seed = 1)
#' dose_response(fit, reference = 0.5)
#' autoplot(dose_response(fit))
#' cate(fit, data.frame(supp = c("OJ", "VC")), doses = c(0.5, 2))
#' @export
dose_response <- function(fit, at = NULL, ..., reference = NULL, estimand = NULL, horizon = NULL,
                          by = NULL, outcomes = NULL, sample = FALSE, simultaneous = FALSE,
                          level = 0.95, data = NULL) {
  check_no_dots(...)
  check_by(by)
  table <- call_fit(
    fit, "dose_response",
    at = at, reference = reference, estimand = estimand, horizon = horizon, by = by,
    outcomes = outcomes, sample = sample, simultaneous = simultaneous, level = level,
    data = later_columns(fit, by, data), .keep = by
  )
  as_result(table, "doses")
}
