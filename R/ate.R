#' Average treatment effects
#'
#' Each effect is treated minus control on the outcome's own scale: a mean, a risk, a mean count or
#' rate, or the restricted mean survival time up to the horizon. It is the mean of cross-fitted
#' doubly robust scores, and its standard error comes from their spread.
#'
#' @param fit,x,object A result of [fit_mtcnnlstm()].
#' @param ... Must be empty.
#' @param level,conf.level The confidence level.
#' @param conf.int Whether to include the interval.
#' @param parm Names or positions of outcomes. By default, all.
#' @return `ate()` gives a data frame with a row per outcome and the columns `outcome`, `estimand`,
#'   `estimate`, `std.error`, `conf.low`, `conf.high` and `p.value`. `tidy()` gives the same table.
#'   `coef()` gives a named vector, and `confint()` a matrix.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' ate(fit)
#' tidy(fit, conf.level = 0.9)
#' coef(fit)
#' confint(fit)
#' @export
ate <- function(fit, ..., level = 0.95) {
  check_no_dots(...)
  average_effects(fit, level)
}

# The usual table is kept with the fit, so that a restored fit gives it without Python.
average_effects <- function(fit, level, call = caller_env()) {
  check_fit(fit, call)
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) {
    abort_input("The confidence level must be one number between 0 and 1.", call = call)
  }
  if (identical(level, 0.95)) fit$effects else call_fit(fit, "ate", level = level, .call = call)
}

#' @rdname ate
#' @export
tidy.mtcnnlstm <- function(x, conf.int = TRUE, conf.level = 0.95, # nolint: object_name_linter.
                           ...) {
  check_no_dots(...)
  effects <- average_effects(x, conf.level)
  if (conf.int) effects else effects[setdiff(names(effects), c("conf.low", "conf.high"))]
}

#' @rdname ate
#' @export
coef.mtcnnlstm <- function(object, ...) {
  check_no_dots(...)
  stats::setNames(object$effects$estimate, object$effects$outcome)
}

#' @rdname ate
#' @export
confint.mtcnnlstm <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  effects <- average_effects(object, level)
  limits <- cbind(effects$conf.low, effects$conf.high)
  tails <- format(50 * (1 + c(-level, level)), trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(effects$outcome, paste(tails, "%"))
  if (missing(parm)) {
    return(limits)
  }
  if (!all(parm %in% if (is.numeric(parm)) seq_len(nrow(limits)) else effects$outcome)) {
    abort_input(sprintf("`parm` must pick among the outcomes %s.", quoted(effects$outcome)))
  }
  limits[if (is.numeric(parm)) parm else as.character(parm), , drop = FALSE]
}
