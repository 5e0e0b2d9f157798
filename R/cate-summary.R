#' The papers' summary of predicted effects
#'
#' The mean and spread of the predicted effects, with a bootstrap and a t-test of their mean. The
#' network is held fixed and only the rows are resampled, so `low` and `high` bound the mean
#' *prediction*. **They are far too narrow for the average effect**: use [ate()] for that.
#'
#' @param fit A result of [fit_published()] or [fit_mtcnnlstm()].
#' @param newdata A data frame with the covariates. By default a single fit's test rows if it has
#'   any, and otherwise all the fit's rows, with their weights.
#' @param ... Must be empty.
#' @param scale `"response"`, or `"link"` for log odds, log rates and log hazards. Effects are
#'   always treated minus control.
#' @param method How `low` and `high` are found: the `"percentile"` or `"normal"` bootstrap, or
#'   Student's `"t"`.
#' @param draws Bootstrap resamples. By default as published: 1,000 for `"percentile"` and 200 for
#'   `"normal"`.
#' @param level The probability between `low` and `high`.
#' @param seed Of the resampling. By default the fit's, or for `effects` one drawn from R's stream.
#' @param effects Any model's predicted effects: a data frame with a column per outcome.
#' @param weights A weight for each row of `effects`.
#' @param object A summary, or several joined by `rbind()` with a column `model`.
#' @param type `"interval"` for points with `low` and `high`, or `"spread"` for bars with 1.96
#'   standard deviations of the predicted effects.
#' @return A data frame with a row per outcome: `outcome`, `scale` (for a fit), `n`, `mean`, `sd`,
#'   `resampling.se`, `low`, `high`, `t.statistic` and `t.p.value`. The last two test that the mean
#'   prediction is zero.
#' @examples
#' fit <- fit_published(len ~ dose, ToothGrowth, "supp", model = "copula", seed = 1)
#' cate_summary(fit, method = "normal")
#' autoplot(cate_summary(fit), type = "spread")
#'
#' summarize_effects(data.frame(cost = c(1, 2, 4)), method = "t")
#' @export
cate_summary <- function(fit, newdata = NULL, ..., scale = "response", method = "percentile",
                         draws = NULL, level = 0.95, seed = NULL) {
  check_no_dots(...)
  as_cate_summary(call_fit(
    fit, "cate_summary", new_frame(fit, newdata),
    scale = scale, method = method, draws = draws, level = level, seed = seed
  ))
}

#' @rdname cate_summary
#' @export
summarize_effects <- function(effects, ..., method = "percentile", draws = NULL, level = 0.95,
                              seed = NULL, weights = NULL) {
  check_no_dots(...)
  check_data(effects, "effects")
  if (!is.numeric(weights %||% 0)) {
    abort_input("`weights` must be numbers, one for each row.")
  }
  as_cate_summary(call_core(
    "summarize_effects", effects,
    method = method, draws = draws, level = level, seed = seed_or_draw(seed),
    weights = if (!is.null(weights)) as.array(weights)
  ))
}

as_cate_summary <- function(table) {
  as_result(table, "cate_summary")
}

#' @rdname cate_summary
#' @export
autoplot.mtcnnlstm_cate_summary <- function(object, type = "interval", ...) {
  check_no_dots(...)
  check_choice(type, "type", c("interval", "spread"))
  check_columns(object, c("outcome", "mean", "sd", "low", "high"))
  table <- as.data.frame(object)
  table$outcome <- worded(table$outcome, object)
  table$model <- table[["model"]] %||% ""
  grouping <- c("outcome", "model")
  table[grouping] <- lapply(table[grouping], function(values) factor(values, unique(values)))
  lines <- ggplot2::aes(ymin = .data$low, ymax = .data$high)
  marks <- ggplot2::geom_pointrange(lines, colour = accent_colour, size = 0.2)
  what <- "resampled"
  if (type == "spread") {
    table[c("low", "high")] <- table$mean + outer(table$sd, c(-1.96, 1.96))
    marks <- list(ggplot2::geom_col(fill = accent_colour), ggplot2::geom_linerange(lines))
    what <- "mean \u00b1 1.96 SD of"
  }
  ggplot2::ggplot(table, ggplot2::aes(.data$model, .data$mean)) +
    marks +
    ggplot2::facet_wrap("outcome", scales = "free_y") +
    ggplot2::labs(x = NULL, y = "Mean predicted effect") +
    arms_caption(object, sprintf("Lines: %s predictions, not intervals for the ATE", what)) +
    ggplot2::theme_minimal()
}
