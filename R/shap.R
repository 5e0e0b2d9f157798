#' Explain predicted effects with SHAP values
#'
#' Splits each row's predicted effects among its covariates, with the Python package shap. For a
#' row and an outcome, `baseline` plus the sum of `shap` is the `effect` that `cate(fit, newdata)`
#' gives. A factor is one covariate, and so is a history. The values describe the model: they are
#' not effects of the covariates.
#'
#' @param fit A result of [fit_mtcnnlstm()].
#' @param newdata The rows to explain. Without it, some rows of the fit are explained as if they
#'   were new.
#' @param ... Must be empty.
#' @param scale,arm,doses As in [cate()].
#' @param rows The most rows of the fit to draw, without `newdata`.
#' @param background How many rows of the fit to compare with. `baseline` is their mean effect.
#' @param coalitions The most sets of covariates to evaluate on the whole background. With p
#'   covariates, 2^p is exact, and is the default for up to 5. With more, the default takes 2p
#'   sets for each row of the background, along a random order of the covariates and its reverse.
#' @param progress Whether long work shows a progress bar.
#' @param seed By default, the fit's.
#' @param object,values A result of `shap_values()`.
#' @param type `"importance"` ranks the covariates. `"dependence"` sets one covariate's SHAP values
#'   against its values. `"case"` goes from the baseline to one row's effect.
#' @param covariate For `"dependence"`. By default, each outcome's most important.
#' @param row A value of the column `row`, for `"case"`. By default, the first.
#' @param top The most covariates to name.
#' @return A data frame with a row for each `row`, `outcome` and `covariate`. `value` is the
#'   covariate as a number (a history's mean, a date's days since 1970), and `label` is the
#'   covariate as text. `shap_importance()` gives each covariate's mean absolute value.
#' @examplesIf reticulate::py_module_available("shap")
#' study <- simulate_copula_paper(300, seed = 1)
#' fit <- fit_mtcnnlstm(counts(y2) ~ x1 + x2 + x3, study$data, "z", seed = 1)
#' values <- shap_values(fit, rows = 50)
#' shap_importance(values)
#' autoplot(values)
#' autoplot(values, type = "dependence", covariate = "x2")
#' autoplot(values, type = "case")
#' @export
shap_values <- function(fit, newdata = NULL, ..., scale = "response", arm = NULL, doses = NULL,
                        rows = 100, background = 50, coalitions = NULL, seed = NULL,
                        progress = TRUE) {
  check_no_dots(...)
  require_packages("shap>=0.55")
  table <- call_fit(
    fit, "shap_values", new_frame(fit, newdata),
    scale = scale, arm = arm, doses = doses, rows = rows, background = background,
    coalitions = coalitions, seed = seed, progress = progress_callback(progress, "Explaining")
  )
  as_result(table, "shap")
}

#' @rdname shap_values
#' @export
shap_importance <- function(values) {
  call_core("shap_importance", values)
}

#' @rdname shap_values
#' @export
autoplot.mtcnnlstm_shap <- function(object, type = "importance", ..., covariate = NULL, row = NULL,
                                    top = 10) {
  check_no_dots(...)
  check_choice(type, "type", c("importance", "dependence", "case"))
  table <- switch(type,
    importance = call_core("leading", object, top),
    dependence = call_core("dependence", object, covariate),
    case = call_core("case", object, row, top)
  )
  table$panel <- in_order(paste("Effect on", worded(table$outcome, object)))
  # Each panel has its own order of bars, so a bar is placed by its row and then labelled.
  table$place <- factor(seq_len(nrow(table)), rev(seq_len(nrow(table))))
  plot <- switch(type,
    importance = plot_shap_importance(table, object),
    dependence = plot_shap_dependence(table, attr(object, "covariate_levels")),
    case = plot_shap_case(table)
  )
  plot +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free") +
    arms_caption(object, plot$labels$caption) +
    ggplot2::theme_minimal()
}

plot_shap_importance <- function(table, values) {
  table$covariate <- worded(table$covariate, values)
  ggplot2::ggplot(table, ggplot2::aes(.data$importance, .data$place)) +
    ggplot2::geom_col(fill = accent_colour) +
    ggplot2::scale_y_discrete(NULL, labels = stats::setNames(table$covariate, table$place)) +
    ggplot2::labs(x = "Mean absolute SHAP value")
}

plot_shap_dependence <- function(table, orders) {
  known <- unlist(orders[unique(table$covariate)], use.names = FALSE)
  table$label <- factor(table$label, union(known, sort(table$label)))
  table$panel <- in_order(paste(table$panel, "by", table$covariate))
  numeric <- stats::ave(!is.na(table$value), table$panel, FUN = any)
  plot <- ggplot2::ggplot(mapping = ggplot2::aes(y = .data$shap)) +
    ggplot2::geom_hline(yintercept = 0, linetype = "dashed", colour = "grey40") +
    ggplot2::labs(x = NULL, y = "SHAP value")
  points <- function(x, rows) {
    ggplot2::geom_point(ggplot2::aes(.data[[x]]), rows, colour = accent_colour, alpha = 0.6)
  }
  if (!any(numeric)) {
    return(plot + points("label", table))
  }
  # Numbers and categories cannot share a type of axis, so the categories are written out.
  levels <- table[!numeric, ]
  levels$value <- as.integer(factor(levels$label))
  named <- levels[!duplicated(levels[c("panel", "label")]), ]
  gaps <- numeric & is.na(table$value)
  plot + points("value", rbind(table[numeric & !gaps, ], levels)) +
    ggplot2::geom_text(ggplot2::aes(.data$value, Inf, label = .data$label), named,
      vjust = 1, hjust = "inward", size = 3
    ) +
    ggplot2::geom_rug(data = table[gaps, ], sides = "l", colour = "#D55E00") +
    ggplot2::labs(caption = if (any(gaps)) "Ticks on the left: the covariate is missing")
}

plot_shap_case <- function(table) {
  first <- table[!duplicated(table$panel), ]
  last <- table[!duplicated(table$panel, fromLast = TRUE), ]
  ggplot2::ggplot(table, ggplot2::aes(y = .data$place)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$start, xmax = .data$end, colour = .data$end > .data$start),
      linewidth = 4, show.legend = FALSE
    ) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$start), first, linetype = "dashed") +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$end), last) +
    ggplot2::scale_colour_manual(values = c(`FALSE` = accent_colour, `TRUE` = "#D55E00")) +
    ggplot2::scale_y_discrete(NULL, labels = stats::setNames(table$step, table$place)) +
    ggplot2::labs(x = "From the baseline (dashed) to this row's effect (solid)")
}
