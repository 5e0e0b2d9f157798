# Plots of the tables of effects. python/mtcnnlstm/plots/effects.py draws the same ones.

#' @export
autoplot.mtcnnlstm_effects <- function(object, ...) {
  check_no_dots(...)
  if ("nnt" %in% object[["contrast"]]) {
    abort_input("A number needed to treat is drawn best as its `estimand = \"risk\"`.")
  }
  by <- setdiff(names(object)[[match("outcome", names(object)) + 1]], c("estimand", "arm"))
  groups <- lapply(object[by], group_names)
  subgroup <- object[["subgroup"]]
  # In a stack, the groups may be those of several columns, or none.
  if (!identical(by, "subgroup") && !all(startsWith(paste(subgroup), paste0(by, ": ")))) {
    groups <- list(worded(replace(subgroup, is.na(subgroup), "All"), object))
    by <- NULL
  }
  parts <- c(groups, if (has_pairs(object)) list(pair_names(object)))
  names <- if (length(parts) > 0) do.call(paste, c(unname(parts), sep = ": ")) else ""
  label <- if (has_pairs(object)) "Arm against reference" else "Treated against control"
  if ("slope" %in% object[["contrast"]]) label <- "Change per unit of dose"
  plot_intervals(object[setdiff(names(object), "reference")], names) +
    ggplot2::labs(
      x = paste0(label, ", with its interval"), y = if (length(by) > 0) worded(by, object)
    )
}

#' @export
autoplot.mtcnnlstm_subgroups <- function(object, ...) {
  check_no_dots(...)
  # Rows are placed by number, so that a second axis can hold their text under any theme.
  object$.place <- -seq_len(nrow(object))
  names <- sprintf("%s (n = %s)", worded(object$subgroup, object), whole_numbers(object$rows))
  plot <- outcome_panels(object, ggplot2::aes(.data$estimate, .data$.place))
  plot +
    interval_layers(object) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$estimate), plot$data[plot$data$variable == "", ],
      linetype = "dotted", colour = accent_colour
    ) +
    ggplot2::scale_y_continuous(
      NULL,
      breaks = object$.place, minor_breaks = NULL, labels = names,
      expand = ggplot2::expansion(add = 0.6),
      sec.axis = ggplot2::dup_axis(labels = object$text)
    ) +
    ggplot2::labs(x = "Effect, with its interval (dotted line: that on all)")
}

whole_numbers <- function(counts) {
  format(round(counts), big.mark = ",", trim = TRUE, scientific = FALSE)
}

#' @export
autoplot.mtcnnlstm_projection <- function(object, ...) {
  check_no_dots(...)
  slopes <- object[object$term != "(Intercept)" | all(object$term == "(Intercept)"), ]
  plot_intervals(slopes, worded(slopes$term, object)) +
    ggplot2::labs(x = "Change in the effect per unit", y = NULL)
}

#' @export
autoplot.mtcnnlstm_conditional <- function(object, ...) {
  check_no_dots(...)
  panels <- outcome_titles(object)
  object$place <- stats::ave(object$estimate, panels, FUN = function(x) order(order(x)))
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
autoplot.mtcnnlstm_doses <- function(object, ...) {
  check_no_dots(...)
  by <- setdiff(names(object)[[2]], c("estimand", "dose"))
  limits <- ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high)
  curves <- list(
    ggplot2::geom_ribbon(limits, fill = accent_colour, alpha = 0.2),
    ggplot2::geom_line(colour = accent_colour)
  )
  if (length(by) > 0) {
    object$.group <- in_order(group_names(object[[by]]))
    curves <- list(
      ggplot2::aes(fill = .data$.group), ggplot2::geom_ribbon(limits, alpha = 0.2),
      ggplot2::geom_line(ggplot2::aes(colour = .data$.group, linetype = .data$.group)),
      arm_colours(NULL, worded(by, object))
    )
  }
  reference <- object[["reference"]][1]
  label <- sprintf("(band: %s; bars: doses given)", attr(object, "band"))
  outcome_panels(object, ggplot2::aes(.data$dose, .data$estimate)) +
    curves +
    dose_bars(object) +
    (if (!is.null(reference)) zero_line()) +
    ggplot2::labs(
      x = paste(worded(arms_of(object)$treatment %||% "Dose", object), label),
      y = if (is.null(reference)) "Adjusted mean" else sprintf("Against dose %g", reference)
    )
}

# Bars below each panel's curves, as high as the root of the study's share with each dose.
dose_bars <- function(table) {
  given <- as.data.frame(lapply(attr(table, "doses"), unlist))
  given <- given[given$dose >= min(table$dose) & given$dose <= max(table$dose), ]
  if (nrow(given) == 0) {
    return(NULL)
  }
  panel <- in_order(outcome_titles(table))
  low <- tapply(table$conf.low, panel, min)
  room <- 0.2 * (tapply(table$conf.high, panel, max) - low)
  bars <- merge(given, data.frame(.panel = in_order(levels(panel)), base = low - room, room = room))
  bars$top <- bars$base + 0.85 * bars$room * sqrt(bars$share / max(bars$share))
  ggplot2::geom_linerange(
    ggplot2::aes(.data$dose, ymin = .data$base, ymax = .data$top), bars,
    colour = "grey60", linewidth = 2, inherit.aes = FALSE
  )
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
plot_intervals <- function(table, names, notes = NULL) {
  names <- group_names(names)
  table$.name <- factor(names, rev(unique(names)))
  outcome_panels(table, ggplot2::aes(.data$estimate, .data$.name), notes) + interval_layers(table)
}

interval_layers <- function(table) {
  nothing <- as.numeric((table[["contrast"]] %||% "") == "ratio")
  list(
    ggplot2::geom_pointrange(
      ggplot2::aes(
        xmin = .data$conf.low, xmax = .data$conf.high,
        linetype = I(ifelse(is.finite(.data$conf.high), "solid", "dotted"))
      ),
      colour = accent_colour, size = 0.3, orientation = "y"
    ),
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$.nothing), function(rows) cbind(rows, .nothing = nothing),
      linetype = "dashed", colour = "grey40"
    )
  )
}

outcome_panels <- function(table, mapping, notes = NULL) {
  titles <- paste0(outcome_titles(table), notes)
  table$.panel <- factor(titles, unique(titles))
  ggplot2::ggplot(table, mapping) + panel_layout(table)
}

panel_layout <- function(table) {
  list(
    ggplot2::facet_wrap(".panel", ncol = 1, scales = "free"),
    arms_caption(table),
    ggplot2::theme_minimal(),
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, face = "bold"), strip.clip = "off")
  )
}

group_names <- function(groups) {
  replace(as.character(groups), is.na(groups), "missing")
}

has_pairs <- function(table) {
  all(c("arm", "reference") %in% names(table))
}

pair_names <- function(table) {
  paste(table$arm, "against", table$reference)
}

zero_line <- function() {
  ggplot2::geom_hline(yintercept = 0, linetype = "dashed", colour = "grey40")
}
