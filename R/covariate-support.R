#' Does the study speak for a row?
#'
#' A row is unsupported if a covariate passes its range in the study by over a tenth of that range,
#' or has a level or a gap that it never had there; or if one arm is absent among people like it.
#' Its predicted effect is then an extrapolation. [cate()] warns of it, and refuses a new level.
#' Support is no guarantee against confounding.
#'
#' @param fit A result of [fit_mtcnnlstm()] or [predictor()].
#' @param newdata Rows with the covariates. By default, the fit's own.
#' @param ... Must be empty.
#' @return A data frame with a row per row of the data: `supported`, and for the other rows the
#'   first `reason` and the `covariate` that it concerns. That is empty where only a combination of
#'   covariates rules out an arm.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' covariate_support(fit, data.frame(age = c(45, 450), nodes = 2))
#' @export
covariate_support <- function(fit, newdata = NULL, ...) {
  check_no_dots(...)
  with_row_names(call_fit(fit, "covariate_support", new_frame(fit, newdata)), newdata)
}
