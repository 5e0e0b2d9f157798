#' Compare estimators on one data set
#'
#' Estimates the average effects by several methods, on one scale and horizon per outcome.
#'
#' @section Methods:
#' | Method | What it is | Interval |
#' |---|---|---|
#' | `"default"`, `"functional"`, `"copula"`, `"plain"` | [fit_mtcnnlstm()] | Doubly robust |
#' | `"ipw"` | Weighting by a logistic propensity | Bootstrap with refits |
#' | `"regression"` | A GLM or Cox model with slopes by arm | Bootstrap with refits |
#' | `"tarnet"` | A shared representation, with a head for each arm | None |
#' | `"grf"` | A causal forest, or a causal survival forest | Doubly robust |
#' | `"bart"` | BART from dbarts; not for censored times | Posterior |
#'
#' `"published_functional"`, `"published_copula"`, `"published_plain"` and `"published_grf"` are
#' single fits on the papers' split, with the papers' interval. That interval resamples one model's
#' predictions, and is not valid for the average effect.
#'
#' @inheritParams fit_mtcnnlstm
#' @param methods The names of the methods.
#' @param scale `"response"` (that of [ate()]), `"link"` (log odds, log rates and log hazards), or
#'   both.
#' @param level The confidence level.
#' @param object The result.
#' @return A data frame with a row for each method, outcome and scale. `interval` says what
#'   `std.error`, `conf.low` and `conf.high` come from. `cate.mean`, `cate.sd` and `cate.n` describe
#'   the predicted individual effects. What a method cannot give is `NA`, and `note` says why.
#' @seealso [run_study()], [perturbation_analysis()].
#' @examples
#' study <- simulate_copula_paper(300, seed = 1)
#' table <- compare_estimators(y1 + counts(y2) ~ x1 + x2 + x3, study$data, "z",
#'   methods = c("ipw", "regression"), seed = 1
#' )
#' table
#' autoplot(table)
#' @export
compare_estimators <- function(formula, data, treatment, ...,
                               methods = c("default", "ipw", "regression", "tarnet"),
                               scale = "response", level = 0.95, horizon = NULL, treated = NULL,
                               weights = NULL, cluster = NULL, propensity = NULL, seed = NULL,
                               control = mtcnnlstm_control(), progress = TRUE) {
  check_no_dots(...)
  check_peers(methods)
  roles <- list(weights = weights, cluster = cluster, propensity = propensity)
  design <- methods_design(formula, data, treatment, horizon, roles, methods)
  attach_functions()
  table <- call_core(
    "compare_estimators", design$frame, design$outcomes, treatment, design$covariates, !!!roles,
    methods = methods, scale = scale, level = level,
    treated = labelled_code(data[[treatment]], treated), seed = seed_or_draw(seed),
    control = core_control(control), progress = progress_callback(progress, "Comparing")
  )
  as_result(table, "comparison")
}

# The papers' own methods may reproduce their circular designs.
methods_design <- function(formula, data, treatment, horizon, roles, methods, call = caller_env()) {
  if (!all(startsWith(as.character(methods), "published_")) || !is.null(unlist(roles))) {
    return(build_design(formula, data, treatment, horizon, roles, call = call))
  }
  design <- lenient_design(formula, data, treatment, horizon, call = call)
  # The core warns of it, unless a transformation such as log(cost) hides the column.
  seen <- call_core("double_role", design$outcomes, treatment, design$covariates)
  if (!is.null(design$circular) && is.null(seen)) {
    rlang::warn(paste(design$circular, "The design is circular."), "mtcnnlstm_warning")
  }
  design
}

#' @rdname compare_estimators
#' @export
autoplot.mtcnnlstm_comparison <- function(object, ...) {
  check_no_dots(...)
  table <- with_panels(object)
  absent <- is.na(table$estimate)
  ggplot2::ggplot(table[!absent, ], ggplot2::aes(.data$estimate, .data$method)) +
    ggplot2::geom_vline(xintercept = 0, linetype = "dashed", colour = "grey40") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high),
      colour = accent_colour, na.rm = TRUE
    ) +
    ggplot2::geom_point(colour = accent_colour) +
    ggplot2::geom_text(
      ggplot2::aes(x = -Inf, label = "not estimated"), table[absent, ],
      hjust = -0.1, size = 3
    ) +
    ggplot2::scale_y_discrete(NULL, limits = rev(levels(table$method))) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_x") +
    ggplot2::labs(x = "Treated minus control") +
    arms_caption(object) +
    ggplot2::theme_minimal()
}

in_order <- function(values) {
  factor(values, unique(values))
}

with_panels <- function(table) {
  panel <- in_order(outcome_titles(table[c("outcome", "estimand")]))
  table <- as.data.frame(table)
  table$panel <- panel
  table$method <- in_order(table$method)
  table
}
