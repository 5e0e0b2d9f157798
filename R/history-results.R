#' A history's curves, and when it matters to the effect
#'
#' `history_curves()` describes the smoothed curves of each arm. A gap between the arms is
#' confounding, which the fit adjusts for.
#'
#' `history_importance()` replaces the readings in each window of time in turn by the population's
#' curve, for up to 2,000 rows of the fit, and measures how far the predicted effects move. This
#' describes the model, and is neither a test nor the effect of changing the readings.
#'
#' @param fit A fit with a [trajectory()].
#' @param history The history's name, if the fit has several.
#' @param windows How many equal stretches of time to try. Those without readings are left out.
#' @param object A result of either function.
#' @param ... Must be empty.
#' @return Data frames that `autoplot()` draws. `history_curves()` has a row per `arm` and `time`,
#'   with the curves' `mean`, `lower.quartile` and `upper.quartile`, and the share of the arm with a
#'   reading, `present`. `history_importance()` has a row per `outcome` and window, from `start` to
#'   `end`. Its `importance` is the root mean square change in the predicted effects.
#' @seealso [trajectory()] for an example.
#' @export
history_curves <- function(fit, history = NULL) {
  table <- call_fit(fit, "history_curves", history = history)
  structure(table, class = c("mtcnnlstm_curves", class(table)))
}

#' @rdname history_curves
#' @export
history_importance <- function(fit, history = NULL, windows = 8) {
  table <- call_fit(fit, "history_importance", history = history, windows = windows)
  structure(table, class = c("mtcnnlstm_windows", class(table)))
}

#' @rdname history_curves
#' @export
autoplot.mtcnnlstm_curves <- function(object, ...) {
  check_no_dots(...)
  object$arm <- arm_factor(object$arm)
  bars <- stats::aggregate(object["present"], as.data.frame(object)["time"], mean)
  room <- 0.2 * (max(object$upper.quartile) - min(object$lower.quartile))
  bars$base <- min(object$lower.quartile) - room
  bars$top <- bars$base + 0.8 * room * bars$present / max(bars$present)
  ggplot2::ggplot(object, ggplot2::aes(.data$time, .data$mean, fill = .data$arm)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower.quartile, ymax = .data$upper.quartile),
      alpha = 0.2
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$arm, linetype = .data$arm), linewidth = 0.8) +
    ggplot2::geom_linerange(
      ggplot2::aes(.data$time, ymin = .data$base, ymax = .data$top), bars,
      colour = "grey60", linewidth = 1.2, inherit.aes = FALSE
    ) +
    arm_colours(object) +
    arms_caption(object) +
    ggplot2::labs(
      x = "Time (bars: share with a reading)", y = worded(object$history[[1]], object),
      subtitle = "Smoothed curves: mean and middle half"
    ) +
    ggplot2::theme_minimal()
}

#' @rdname history_curves
#' @export
autoplot.mtcnnlstm_windows <- function(object, ...) {
  check_no_dots(...)
  object$outcome <- in_order(worded(object$outcome, object))
  ggplot2::ggplot(object, ggplot2::aes(xmin = .data$start, xmax = .data$end)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = 0, ymax = .data$importance),
      fill = accent_colour, colour = "white"
    ) +
    ggplot2::facet_wrap("outcome", ncol = 1, scales = "free_y") +
    arms_caption(object) +
    ggplot2::labs(
      x = sprintf("Time in the history of %s", worded(object$history[[1]], object)),
      y = "Change in predicted effects (RMS)"
    ) +
    ggplot2::theme_minimal()
}
