#' Estimate a treatment's effects on several outcomes
#'
#' Fits one cross-fitted model to all the outcomes. [ate()] then gives the average effects with
#' doubly robust intervals, and [cate()] each row's predicted effects. They are causal effects if
#' the covariates precede the treatment and include every common cause of it and the outcomes.
#'
#' @section Outcomes:
#' Join outcomes with `+` on the left of the formula. Each is named after its first column.
#'
#' | Term | Outcome | The effect is a difference in |
#' |---|---|---|
#' | `y`, `log(y)` | Binary if it is logical, 0/1, or has two labels; else continuous | |
#' | `continuous(y)` | Continuous | means |
#' | `binary(y, event = )` | Binary; `event` is the label that counts as 1 | risks |
#' | `counts(y, family = , exposure = )` | A count | mean counts, or rates with an `exposure` |
#' | `Surv(time, status)`, a `Surv` column | A right-censored time | restricted mean survival time |
#' | `Surv(entry, time, status)` | The same, with delayed entry | restricted mean survival time |
#' | `Surv(time, state)` | Competing risks: an outcome for each cause | risks by the horizon |
#' | `recurrent(start, stop, event, id = , terminal = )` | Recurrent events | their mean numbers |
#'
#' `family` is `"poisson"`, `"nb"`, `"zip"` or `"zinb"`, and by default is chosen on held-out
#' likelihood. `exposure` is a positive column of time at risk. `status` is 0/1, 1/2 (where 2 is the
#' event), logical or yes/no. A `difftime` outcome stays in its own units. These markers are read
#' from the formula, so none needs to be attached.
#'
#' A status is refused if its name suggests censoring, as CDISC's `CNSR` does, or if its value
#' labels put its codes in doubt. Name the event then, as in `Surv(AVAL, CNSR == 0)`.
#'
#' `state` is a factor whose first level is censoring, and whose other levels name the outcomes. The
#' effect on a cause is the total one: a treatment can prevent one by causing another.
#'
#' `recurrent()` takes start-stop rows, and is named after its `event`. The fit has one row for each
#' `id`, with the covariates of the earliest. The risk of any `terminal` event is a further outcome.
#'
#' @section Covariates:
#' The right side takes numbers, factors, text, logicals, dates and matrix columns, with missing
#' values. These get the missing-indicator method, which outside a randomised trial assumes that a
#' missing value does not confound; the alternative is to impute them.
#' Labelled columns from haven count as their codes: use `haven::as_factor()` for
#' categories. `.` stands for every column without another role, and `- x` leaves `x` out.
#' Interactions are reduced to their variables, since the model learns them: `a * b - b` keeps both.
#' A randomised trial may have no covariates, as `~ 1`. Special terms of other models, such as
#' `frailty()`, `strata()` and `pspline()`, are refused.
#'
#' Transformed terms such as `log(x)`, `poly(x, 2)` and `I(x - mean(x))` are computed for new rows
#' as they were for the training rows. If that is impossible, as with `rank(x)`, predicting for new
#' rows asks for the transformed column.
#'
#' @param formula Outcomes on the left, covariates on the right.
#' @param data A data frame. For multiple imputation, a list of imputed ones or mice's `mids`:
#'   each is fitted, and every result is pooled by Rubin's rules. Without it, variables are found in
#'   the formula's environment.
#' @param treatment The name of the column that holds the two arms; or [arms()] for more, or a
#'   [dose()].
#' @param ... Must be empty, so that later arguments are named in full.
#' @param horizon The end of the restricted mean or of the risk: one number, or numbers named after
#'   censored outcomes. By default, the last time at which 10% of each arm is at risk.
#' @param origin Ask about those who reach this time, as when age is the time scale. It is given as
#'   `horizon` is, and on the same scale.
#' @param model `"default"`, or a published network: `"functional"`, `"copula"` or `"plain"`.
#' @param treated The value of `treatment` in the treated arm. By default 1, true or yes, and
#'   failing that a factor's second used level. The codes 1 and 2 need it, and so does a second
#'   level that reads as a control, such as `"placebo"`.
#' @param instrument The name of a column with two values, such as a random offer, that moves a
#'   treatment with two values and nothing else. Effects are then those on [compliers()], and the
#'   treatment may be confounded.
#' @param weights,cluster,propensity Names of columns that hold sampling weights, the groups within
#'   which rows are dependent, and known probabilities of treatment. `propensity` may also be one
#'   probability for all rows, such as `0.5`. With [arms()] it has a probability or a column for
#'   each arm, named by its label, and with an instrument it is the chance of the offer.
#' @param labels,units Words for tables and figures, named after columns, as in
#'   `labels = c(wt = "Weight gain", age = "Age, years"), units = c(wt = "kg")`. Only outcomes have
#'   units, and those of a censored time are its time's. By default, haven's variable labels and a
#'   `difftime`'s units.
#' @param seed A whole number. By default it is drawn from R's stream, so [set.seed()] works.
#' @param control Tuning settings, from [mtcnnlstm_control()]. Its `repeats` run on the workers of
#'   your `future::plan()`, with the same result.
#' @param progress Whether a long fit shows a progress bar.
#' @return An object of class `mtcnnlstm`. See [save_mtcnnlstm()] for what it holds. Its results
#'   name the arms when they are printed or plotted; `as.data.frame()` gives the plain table.
#'
#'   Errors have the class `mtcnnlstm_error`, and for bad input also `mtcnnlstm_input_error`.
#'   Warnings have the class `mtcnnlstm_warning`, and for poor overlap also
#'   `mtcnnlstm_overlap_warning`.
#' @seealso [ate()], [cate()], [summary.mtcnnlstm()], [autoplot.mtcnnlstm()].
#' @aliases counts binary continuous
#' @examplesIf rlang::is_installed("survival")
#' deaths <- subset(survival::colon, etype == 2 & rx != "Lev")
#' fit <- fit_mtcnnlstm(
#'   Surv(time, status) ~ age + sex + nodes + factor(extent),
#'   data = deaths, treatment = "rx", horizon = 1826, seed = 1
#' )
#' fit
#' @export
fit_mtcnnlstm <- function(formula, data, treatment, ..., horizon = NULL, origin = NULL,
                          model = "default", treated = NULL, instrument = NULL, weights = NULL,
                          cluster = NULL, propensity = NULL, labels = NULL, units = NULL,
                          seed = NULL, control = mtcnnlstm_control(), progress = TRUE) {
  check_no_dots(...)
  name <- treatment_name(treatment)
  if (missing(data)) {
    data <- formula_data(formula, name, c(list(instrument, weights, cluster), as.list(propensity)))
  }
  tables <- as_tables(data)
  design <- build_design(
    formula, tables[[1]], name, horizon,
    roles = list(
      instrument = instrument, weights = weights, cluster = cluster, propensity = propensity
    ),
    origin = origin, labels = labels, units = units
  )
  if (is.null(cluster)) check_unstacked(tables[[1]])
  frames <- c(list(design$frame), lapply(tables[-1], design$frame_of))
  core <- call_model(
    "fit_mtcnnlstm", if (is_imputed(data)) frames else design$frame, design$outcomes,
    core_treatment(treatment, tables[[1]]), design$covariates,
    model = model, treated = labelled_code(tables[[1]][[name]], treated), instrument = instrument,
    weights = weights, cluster = cluster, propensity = by_arm(propensity),
    labels = if (length(design$labels) > 0) design$labels,
    seed = seed_or_draw(seed), control = core_control(control),
    client = if (isTRUE(control$repeats > 1)) future_client(),
    progress = progress_callback(progress, "Fitting")
  )
  with_call(new_fit(core, design, if (is_imputed(data)) tables else data), match.call(), design)
}

seed_or_draw <- function(seed) {
  seed %||% sample.int(.Machine$integer.max, 1)
}
