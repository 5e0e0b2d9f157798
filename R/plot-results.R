# Plots of the tables of effects. python/mtcnnlstm/plots/effects.py draws the same ones.

#' @export
autoplot.mtcnnlstm_effects <- function(object, ...) {
  check_no_dots(...)
  by <- setdiff(names(object)[[2]], "estimand")
  plot_intervals(object, if (length(by) > 0) object[[by]] else "") +
    ggplot2::labs(x = "Treated against control, with its interval", y = if (length(by) > 0) by)
}

#' @export
autoplot.mtcnnlstm_projection <- function(object, ...) {
  check_no_dots(...)
  slopes <- object[object$term != "(Intercept)" | all(object$term == "(Intercept)"), ]
  plot_intervals(slopes, slopes$term) + ggplot2::labs(x = "Change in the effect per unit", y = NULL)
}

#' @export
autoplot.mtcnnlstm_conditional <- function(object, ...) {
  check_no_dots(...)
  object$place <- stats::ave(object$estimate, object$outcome, FUN = function(x) order(order(x)))
  outcome_panels(object, ggplot2::aes(.data$place, .data$estimate)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      colour = accent_colour, alpha = 0.2
    ) +
    ggplot2::geom_point(colour = accent_colour, size = 0.6) +
    zero_line() +
    ggplot2::labs(x = "Rows, in order of predicted effect", y = "Effect")
}

#' @export
autoplot.mtcnnlstm_survival <- function(object, ...) {
  check_no_dots(...)
  outcome_panels(object, ggplot2::aes(.data$time, .data$estimate, fill = .data$arm)) +
    ggplot2::geom_ribbon(ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high), alpha = 0.2) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$arm)) +
    arm_colours(object) +
    ggplot2::labs(x = "Time", y = "Adjusted survival")
}

#' @export
autoplot.mtcnnlstm_toc <- function(object, ...) {
  check_no_dots(...)
  outcome_panels(object, ggplot2::aes(.data$share, .data$estimate)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      fill = accent_colour, alpha = 0.2
    ) +
    ggplot2::geom_line(colour = accent_colour) +
    zero_line() +
    ggplot2::labs(x = "Share of people, taken in order of priority", y = "Effect less average")
}

#' @export
autoplot.mtcnnlstm_groups <- function(object, ...) {
  check_no_dots(...)
  outcome_panels(object, ggplot2::aes(factor(.data$group), .data$estimate)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      colour = accent_colour
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$predicted),
      shape = 4, position = ggplot2::position_nudge(0.1)
    ) +
    zero_line() +
    ggplot2::labs(x = "Group, by predicted effect (crosses: mean prediction)", y = "Average effect")
}

# A named interval for each row, the first on top, and a line at no effect.
plot_intervals <- function(table, names) {
  names <- ifelse(is.na(names), "missing", as.character(names))
  table$.name <- factor(names, rev(unique(names)))
  table$.nothing <- as.numeric((table[["contrast"]] %||% "") == "ratio")
  outcome_panels(table, ggplot2::aes(.data$estimate, .data$.name)) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$.nothing),
      linetype = "dashed", colour = "grey40"
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high),
      colour = accent_colour, size = 0.3
    )
}

outcome_panels <- function(table, mapping) {
  titles <- outcome_titles(table)
  table$.panel <- factor(titles, unique(titles))
  ggplot2::ggplot(table, mapping) +
    ggplot2::facet_wrap(".panel", ncol = 1, scales = "free") +
    arms_caption(table) +
    ggplot2::theme_minimal() +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, face = "bold"))
}

outcome_titles <- function(table) {
  if (is.null(table[["estimand"]])) {
    return(table$outcome)
  }
  words <- c(rmst = "RMST", any = "risk of any event", hazard_ratio = "cumulative hazards")
  horizon <- table[["horizon"]] %||% NA_real_
  sprintf(
    "%s: %s %s%s", table$outcome,
    ifelse((table[["contrast"]] %||% "") == "ratio", "ratio of", "difference in"),
    ifelse(table$estimand %in% names(words), words[table$estimand], table$estimand),
    ifelse(is.na(horizon), "", sprintf(" at %g", horizon))
  )
}

zero_line <- function() {
  ggplot2::geom_hline(yintercept = 0, linetype = "dashed", colour = "grey40")
}
