#' Tables for a paper
#'
#' Each is a data frame for gt, flextable or `knitr::kable()`, in the fit's `labels` and `units`.
#'
#' * `table_one()` describes the covariates in each arm, before and after weighting. The
#'   standardised mean difference (SMD) is that of [balance()]; with several arms, the table shows
#'   the largest against the reference.
#' * `effect_table()` sets each effect beside the arms' adjusted means, their rows with a known
#'   outcome, and their events up to the horizon.
#' * `subgroup_effects()` gives the effect on all and in subgroups, with the p-value of
#'   [group_test()] as `p.interaction`. `plot()` draws it as a forest plot. Nothing is adjusted for
#'   the number of tests.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @param covariates Columns measured before treatment, in the order to show. By default, those of
#'   the fit.
#' @param weighting `"balancing"` takes the weights that the first outcome's effect really uses, and
#'   `"propensity"` the inverse probability weights. Sampling weights count both before and after.
#' @param formatted Whether the cells are text, laid out as in a paper. If not, they are numbers.
#' @param contrast `"difference"` or `"ratio"`.
#' @param by Columns measured before treatment. A number with over 6 values is cut at its median. By
#'   default, the first 6 covariates that give 2 to 6 groups large enough to compare.
#' @return A data frame.
#' @seealso [write_report()], [survival_curves()], [e_values()].
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", horizon = 1826,
#'   labels = c(time = "Death", age = "Age, years"), units = c(time = "days"), seed = 1
#' )
#' table_one(fit)
#' effect_table(fit, estimand = "risk", contrast = "ratio")
#' plot(subgroup_effects(fit, c("age", "sex")))
#' @export
table_one <- function(fit, covariates = NULL, ..., target = "all", weighting = "balancing",
                      formatted = TRUE, data = NULL) {
  check_no_dots(...)
  call_fit(
    fit, "table_one",
    covariates = covariates, target = target, weighting = weighting, formatted = formatted,
    data = later_columns(fit, covariates, data), .keep = isTRUE(formatted)
  )
}

#' @rdname table_one
#' @export
effect_table <- function(fit, ..., target = "all", contrast = "difference", estimand = NULL,
                         horizon = NULL, outcomes = NULL, pairs = "reference", simultaneous = FALSE,
                         level = 0.95, formatted = TRUE) {
  check_no_dots(...)
  call_fit(
    fit, "effect_table",
    target = target, contrast = contrast, estimand = estimand, horizon = horizon,
    outcomes = outcomes, pairs = pairs, simultaneous = simultaneous, level = level,
    formatted = formatted, .keep = isTRUE(formatted)
  )
}

#' @rdname table_one
#' @export
subgroup_effects <- function(fit, by = NULL, ..., target = "all", contrast = "difference",
                             estimand = NULL, horizon = NULL, outcomes = NULL, level = 0.95,
                             data = NULL) {
  check_no_dots(...)
  table <- call_fit(
    fit, "subgroup_effects",
    by = by, target = target, contrast = contrast, estimand = estimand, horizon = horizon,
    outcomes = outcomes, level = level, data = later_columns(fit, by, data)
  )
  as_result(table, "subgroups")
}

#' One page for a co-author
#'
#' Writes the fit's tables, figures, checks and a methods paragraph, with references and versions,
#' as one HTML file. It needs no other file and no network, runs no script, and holds no person's
#' row. Table 1 does count every level of a category, however rare.
#'
#' @inheritParams table_one
#' @param path The file's path, which ends in `.html`. A file that is there is replaced.
#' @param title By default, it names the treatment.
#' @param progress Whether long work shows a progress bar.
#' @return `path`, invisibly.
#' @examples
#' fit <- fit_mtcnnlstm(len ~ dose, ToothGrowth, "supp", seed = 1)
#' path <- write_report(fit, tempfile(fileext = ".html"))
#' unlink(path)
#' @export
write_report <- function(fit, path, ..., title = NULL, by = NULL, target = "all", level = 0.95,
                         data = NULL, progress = TRUE) {
  check_no_dots(...)
  check_string(path, "path", "the path of a file")
  call_fit(
    fit, "write_report", path.expand(path),
    title = title, by = by, target = target, level = level, data = later_columns(fit, by, data),
    progress = progress_callback(progress, "Writing")
  )
  invisible(path)
}
