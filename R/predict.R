#' Individual effects and predictions
#'
#' `cate()` predicts the effect for people with each row's covariates, on the scale of [ate()].
#' `predict()` predicts the outcomes, and `augment()` adds both to the data. Without `newdata`, each
#' training row is predicted by the models that were not trained on it.
#'
#' Effects shrink to the average where the data say little. Their spread is not a standard error:
#' use [cate_interval()] and [ate()]. One warning counts the rows that the study does not speak for;
#' see [covariate_support()]. With an instrument, the effect is that on [compliers()] with the row's
#' covariates.
#'
#' @param fit,object,x A result of [fit_mtcnnlstm()].
#' @param ... Must be empty.
#' @param newdata A data frame with the covariates. `predict()` also needs the treatment unless
#'   `arm` is given, and any exposure for `type = "mean"`.
#' @param scale `"response"` is the scale of [ate()]. `"link"` gives differences in means, log
#'   odds, log rates and log hazards.
#' @param type What to predict:
#'   * `"mean"`: the expected outcome; for a censored time, its restricted mean.
#'   * `"rate"`: the expected count per unit of exposure.
#'   * `"zero"`: the probability that a count is zero.
#'   * `"survival"`: the probability of surviving past each of `times`.
#'   * `"cumulative"`: a competing cause's risk, or the number of recurrent events, by each of
#'     `times`. It is long too, and their `"mean"` is this at the horizon.
#'   * `"risk"`: a censored time's log relative hazard.
#' @param arm In `cate()`, which of three or more [arms()] to compare with the reference. In
#'   `predict()`, `"treated"` or `"control"`, an arm's label, or a dose; by default each row's own.
#' @param doses With a [dose()], a low and a high one to compare. By default, the row's slope as in
#'   [ate()].
#' @param times The times of curves. By default, 21 from the origin to the horizon.
#' @param data The data that the model was fitted to. A restored fit holds only the columns that
#'   the model used, so give this to get the others back.
#' @return A data frame with a row per row of the data and a column per outcome. For
#'   `type = "survival"` it is long, with the columns `row`, `outcome`, `time` and `survival`.
#'   `augment()` gives the data, and for each outcome `y` the columns `.fitted_y` and `.cate_y`;
#'   with three or more arms, a `.cate_y_<arm>` for each.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' patients <- data.frame(age = c(45, 70), nodes = c(1, 8))
#' cate(fit, patients)
#' predict(fit, patients, type = "survival", arm = "treated", times = c(365, 1826))
#' head(augment(fit))
#' @export
cate <- function(fit, newdata = NULL, ..., scale = "response", arm = NULL, doses = NULL) {
  check_no_dots(...)
  effects <- call_fit(
    fit, "cate", new_frame(fit, newdata),
    scale = scale, arm = arm, doses = doses, .keep = TRUE
  )
  with_row_names(effects, newdata)
}

#' @rdname cate
#' @export
predict.mtcnnlstm <- function(object, newdata = NULL, type = "mean", arm = NULL, times = NULL,
                              ...) {
  check_no_dots(...)
  long <- isTRUE(type %in% c("survival", "cumulative"))
  check_times(times)
  table <- call_fit(
    object, "predict", new_frame(object, newdata),
    type = type, arm = arm, times = if (!is.null(times)) as.list(unname(times)), .keep = !long
  )
  if (long) table else with_row_names(table, newdata)
}

#' @rdname cate
#' @export
augment.mtcnnlstm <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  table <- call_fit(x, "augment", new_frame(x, newdata), .keep = TRUE)
  rows <- newdata %||% training_data(x, data)
  if (is.null(rows)) {
    return(table)
  }
  if (is_imputed(rows)) rows <- unimputed(rows)
  added <- setdiff(names(table), term_field(x$design$terms, "columns"))
  added <- added[startsWith(added, ".fitted_") | startsWith(added, ".cate_")]
  rows[added] <- table[added]
  rows
}

with_row_names <- function(table, data) {
  if (!is.null(data) && .row_names_info(data) > 0) {
    row.names(table) <- attr(data, "row.names")
  }
  table
}
