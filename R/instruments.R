#' Who complies with an instrument, and what the offer does
#'
#' For a fit with an `instrument`, [ate()], [arm_means()], [survival_curves()] and [cate()] are
#' about compliers: those who take the treatment under one value of the instrument and not under
#' the other. Their intervals are Anderson and Rubin's, which stay valid under a weak instrument,
#' and may then be unbounded.
#'
#' The effects are causal if the instrument is as good as random given the covariates, changes the
#' outcomes through the treatment alone, and moves nobody against the others. Censoring and missing
#' outcomes may depend on uptake.
#'
#' * `compliers()` gives the shares of compliers, always-takers and never-takers. The first is the
#'   first stage: if its `f.statistic` is below 10, the instrument is called weak.
#' * `complier_profile()` gives the compliers' mean of each covariate, beside the study's `mean`.
#' * `intention_to_treat()` gives the effect of the offer itself, which needs only the first
#'   assumption. Its `arm` and `reference` are the instrument's values.
#'
#' @inheritParams ate
#' @param ... Must be empty, except in `intention_to_treat()`, which takes `contrast`, `estimand`,
#'   `horizon`, `outcomes` and `sample` as [ate()] does.
#' @return A data frame.
#' @examples
#' study <- transform(simulate_copula_paper(500, seed = 1)$data, took = z * (x3 > -0.5))
#' fit <- fit_mtcnnlstm(y1 ~ x1 + x2, study, "took", instrument = "z", seed = 1)
#' ate(fit)
#' compliers(fit)
#' complier_profile(fit)
#' intention_to_treat(fit)
#' @export
compliers <- function(fit, ..., level = 0.95) {
  check_no_dots(...)
  call_fit(fit, "compliers", level = level)
}

#' @rdname compliers
#' @export
complier_profile <- function(fit, ..., level = 0.95) {
  check_no_dots(...)
  call_fit(fit, "complier_profile", level = level)
}

#' @rdname compliers
#' @export
intention_to_treat <- function(fit, ..., by = NULL, simultaneous = FALSE, level = 0.95,
                               data = NULL) {
  table <- call_comparison(
    fit, "intention_to_treat", by, data, list(...),
    simultaneous = simultaneous, level = level
  )
  as_result(table, "effects")
}
