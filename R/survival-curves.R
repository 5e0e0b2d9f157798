#' Adjusted survival curves
#'
#' Doubly robust estimates of survival had everybody been in each arm. With an instrument, they are
#' those of [compliers()].
#'
#' For a competing cause the curve is its risk, the cumulative incidence, and for recurrent events
#' their mean number; the column `estimand` then says which. All the causes of a time are followed
#' by the survival free of any, which is 1 less their risks.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @param times By default, 25 times up to the horizon.
#' @param simultaneous Whether the band holds for all arms of an outcome at all the times at once.
#' @return A data frame with a row per `outcome`, `arm` and `time`. `autoplot()` draws it, with the
#'   numbers at risk. `numbers_at_risk()` counts each arm's people `at.risk` at some round times,
#'   and its `events` by then, with no weights.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' survival_curves(fit, c(365, 1826))
#' autoplot(survival_curves(fit))
#' numbers_at_risk(fit)
#' @export
survival_curves <- function(fit, times = NULL, ..., target = "all", outcomes = NULL,
                            simultaneous = TRUE, level = 0.95) {
  check_no_dots(...)
  check_times(times)
  table <- call_fit(
    fit, "survival_curves",
    times = times, target = target, outcomes = outcomes, simultaneous = simultaneous, level = level
  )
  as_result(table, "survival")
}

#' @rdname survival_curves
#' @export
numbers_at_risk <- function(fit, times = NULL, ..., outcomes = NULL) {
  check_no_dots(...)
  check_times(times)
  call_fit(fit, "numbers_at_risk", times = times, outcomes = outcomes)
}

check_times <- function(times, call = caller_env()) {
  if (!is.null(times) && !is.numeric(times)) {
    abort_input("`times` must be plain numbers, in the units of the outcome.", call = call)
  }
}
