# Plots of checks and sensitivity analyses. python/mtcnnlstm/plots/checks.py draws the same ones.

#' @export
autoplot.mtcnnlstm_balance <- function(object, ...) {
  check_no_dots(...)
  if (nrow(object) == 0) {
    abort_input("The fit has no covariates, so there is no balance to draw.")
  }
  object$covariate <- worded(object$covariate, object)
  if (length(unique(object[["arm"]])) > 1) {
    object$covariate <- sprintf("%s (%s)", object$covariate, pair_names(object))
  }
  of_dose <- !is.null(object[["mean"]])
  measure <- if (of_dose) "correlation with the dose" else "standardised difference"
  worst <- utils::head(order(-pmax(abs(object$before), abs(object$after)), na.last = NA), 40)
  stages <- c("before weighting", "after weighting")
  long <- data.frame(
    covariate = factor(object$covariate[worst], rev(unique(object$covariate[worst]))),
    stage = factor(rep(stages, each = length(worst)), stages),
    gap = abs(c(object$before[worst], object$after[worst]))
  )
  ggplot2::ggplot(long, ggplot2::aes(.data$gap, .data$covariate, shape = .data$stage)) +
    ggplot2::geom_vline(xintercept = 0.1, linetype = "dashed", colour = "grey40") +
    ggplot2::geom_point(colour = accent_colour, size = 2) +
    ggplot2::scale_shape_manual(NULL, values = c(1, 16)) +
    ggplot2::labs(x = paste("Absolute", measure), y = NULL) +
    arms_caption(object) +
    ggplot2::theme_minimal() +
    ggplot2::theme(legend.position = "top")
}

#' @export
autoplot.mtcnnlstm_propensities <- function(object, ...) {
  check_no_dots(...)
  several <- !is.null(object[["had"]])
  sides <- attr(object, "sides") %||% c("control", "treated")
  if (several) sides <- c("others", "had it")
  object$side <- factor(if (several) sides[object$had + 1] else object$arm, sides)
  object$sign <- c(-1, 1)[object$side]
  object$panel <- in_order(paste("Arm", object$arm))
  column <- arms_of(object)$instrument %||% arms_of(object)$treatment
  of <- if (sides[[2]] == "treated") "treatment" else paste(column, "=", sides[[2]])
  if (several) of <- "the arm"
  ggplot2::ggplot(object, ggplot2::aes(.data$propensity, weight = .data$sign, fill = .data$side)) +
    (if (several) ggplot2::facet_wrap("panel", ncol = 1)) +
    ggplot2::geom_histogram(
      ggplot2::aes(alpha = .data$side),
      breaks = seq(0, 1, 0.02), position = "identity"
    ) +
    ggplot2::scale_alpha_manual(NULL, values = c(0.45, 1), labels = arm_names(sides, object)) +
    ggplot2::scale_y_continuous("Rows", labels = abs) +
    arm_colours(object) +
    arms_caption(object) +
    ggplot2::labs(x = paste("Held-out probability of", of)) +
    ggplot2::theme_minimal()
}

#' @export
autoplot.mtcnnlstm_rootogram <- function(object, ...) {
  check_no_dots(...)
  outcome_panels(object, ggplot2::aes(.data$count, sqrt(.data$expected))) +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$count - 0.4, xmax = .data$count + 0.4,
        ymin = sqrt(.data$expected) - sqrt(.data$observed), ymax = sqrt(.data$expected)
      ),
      fill = "grey80"
    ) +
    ggplot2::geom_line(colour = accent_colour) +
    ggplot2::geom_point(colour = accent_colour) +
    zero_line() +
    ggplot2::labs(x = "Count (line: expected; hanging bars: observed)", y = "Square root of rows")
}

#' @export
autoplot.mtcnnlstm_confounding <- function(object, ...) {
  check_no_dots(...)
  notes <- sprintf("\nE-value %.2f; of the interval, %.2f", object$e.value, object$e.value.interval)
  plot_intervals(object, object$confounder, replace(notes, is.na(object$e.value), "")) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$bound.low, xmax = .data$bound.high),
      colour = accent_colour, linewidth = 2.5, alpha = 0.5
    ) +
    ggplot2::labs(x = "Bounds on the effect (thick), with sampling error (thin)", y = "Confounder")
}

#' @export
autoplot.mtcnnlstm_misrecorded <- function(object, ...) {
  check_no_dots(...)
  plot_intervals(object, sprintf("%g / %g", object$sensitivity, object$specificity)) +
    ggplot2::labs(x = "Corrected effect, by sensitivity / specificity", y = NULL)
}
