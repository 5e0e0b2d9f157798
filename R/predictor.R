#' A model without people in it
#'
#' `predictor()` keeps what [cate()], [cate_interval()], [covariate_support()] and
#' [predict()][cate()] need for new rows, and drops the rest. It holds nothing with an entry for
#' each row, so it can be sent to a hospital or put behind a web service. Save it with
#' [save_mtcnnlstm()] or [saveRDS()]. It needs Python, but neither TensorFlow nor LightGBM.
#'
#' It does hold summaries of the data: each covariate's mean, standard deviation, median and 51
#' quantiles (among them its least and greatest value), the labels of categories, the trees' cut
#' points, the edges of any range that lacks an arm, and up to about 200 follow-up times with their
#' baseline hazards. In a small study these come close to single people's values.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @return An object of class `mtcnnlstm_predictor`.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' model <- predictor(fit)
#' model
#' cate(model, data.frame(age = c(45, 70), nodes = c(1, 8)))
#' @export
predictor <- function(fit, ...) {
  check_no_dots(...)
  new_fit(call_fit(fit, "predictor"), fit$design)
}

#' @export
print.mtcnnlstm_predictor <- function(x, ...) {
  print_text(x$description)
  invisible(x)
}
