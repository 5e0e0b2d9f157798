#' Save a fit for R or Python
#'
#' `save_mtcnnlstm()` writes the file format that both languages read. It holds arrays and JSON, and
#' loading it runs no code. Within R, [saveRDS()] works too, and a fit restored that way prints and
#' tidies without Python.
#'
#' Either file holds the training rows' values of the columns that the model used, with their
#' held-out predictions, so **treat it as you treat the data**. It holds no other columns. The
#' file of a [predictor()] holds no rows.
#'
#' A fit saved by version 0.1.0 predicts as it did, and gets its average effects from today's
#' estimator, with a warning. Without Python, `readRDS()` gives the old ones, marked as old.
#'
#' A loaded fit computes transformed terms again if they use only arithmetic, comparisons and common
#' functions such as `log()`, `factor()`, `scale()`, `poly()` and `splines::ns()`. For any other
#' term, and for every transformed term in Python, new data must have a column named as the term.
#'
#' @param fit A result of [fit_mtcnnlstm()], [predictor()] or [learn_policy()].
#' @param path The file's path.
#' @return `save_mtcnnlstm()` gives `fit`, invisibly, and `load_mtcnnlstm()` the fit.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' path <- tempfile()
#' save_mtcnnlstm(fit, path)
#' load_mtcnnlstm(path)
#' unlink(path)
#' @export
save_mtcnnlstm <- function(fit, path) {
  check_string(path, "path", "the path of a file")
  if (!dir.exists(dirname(path))) {
    abort_input(sprintf("The folder '%s' does not exist.", dirname(path)), "Create it first.")
  }
  call_fit(fit, "save", path.expand(path))
  invisible(fit)
}

#' @rdname save_mtcnnlstm
#' @export
load_mtcnnlstm <- function(path) {
  check_string(path, "path", "the path of a file")
  if (!utils::file_test("-f", path)) {
    abort_input(sprintf("There is no file '%s'.", path))
  }
  core <- call_core("load_numbered", path.expand(path))
  new_fit(core)
}
