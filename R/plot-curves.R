# Survival curves and their numbers at risk. python/mtcnnlstm/plots/curves.py draws the same.

#' @export
autoplot.mtcnnlstm_survival <- function(object, ...) {
  check_no_dots(...)
  counts <- lapply(attr(object, "at_risk", exact = TRUE), unlist)
  counts <- list2DF(counts)[counts$outcome %in% object$outcome & counts$arm %in% object$arm, ]
  units <- unique(unit_of(object$outcome, object))
  several <- !is.null(object[["estimand"]])
  table <- as.data.frame(object)
  table$estimand <- table[["estimand"]] %||% "survival"
  table <- from_origin(table, counts)
  table$arm <- arm_factor(table$arm)
  titles <- worded(table$outcome, object)
  if (several) titles <- paste0(titles, ": ", sub("mean", "mean number", table$estimand))
  if (length(units) > 1) titles <- with_unit(titles, unit_of(table$outcome, object))
  table$.panel <- in_order(titles)
  shown <- paste0(if (several) "curve" else "survival", whom(table[["target"]][1] %||% "all"))
  ggplot2::ggplot(table, ggplot2::aes(.data$time, .data$estimate, fill = .data$arm)) +
    ggplot2::geom_ribbon(ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high), alpha = 0.2) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$arm, linetype = .data$arm)) +
    panel_layout(object) +
    arm_colours(object) +
    ggplot2::theme(legend.position = "top") +
    ggplot2::labs(
      x = with_unit("Time", if (length(units) == 1) units else NA),
      y = paste("Adjusted", shown)
    ) +
    (if (nrow(counts) > 0) at_risk_rows(counts, table, object))
}

with_unit <- function(text, unit) {
  ifelse(is.na(unit), text, sprintf("%s (%s)", text, unit))
}

# Everybody is alive at the origin, which is the first time of the numbers at risk.
from_origin <- function(table, counts) {
  starts <- table[!duplicated(table[c("outcome", "arm")]), ]
  origins <- counts$time[match(starts$outcome, counts$outcome)] %||% NA
  earlier <- which(origins < starts$time)
  starts$time <- origins
  starts[c("estimate", interval_columns)] <- as.numeric(starts$estimand == "survival")
  rbind(starts[earlier, ], table)
}

# Lines of text between each panel's curves and its axis. The vertical axis names them.
at_risk_rows <- function(counts, table, result) {
  arms <- levels(table$arm)
  low <- tapply(table$conf.low, table$.panel, min)
  high <- tapply(table$conf.high, table$.panel, max)
  step <- pmax(high - low, 1e-6) * if (length(low) > 1) 0.16 else 0.09
  # A column for each panel: the place of the heading, and then of each arm.
  places <- t(c(low) - outer(c(step), seq_len(length(arms) + 1) + 0.3))
  names <- rep(c("Number at risk", arm_names(arms, result)), length(low))
  counts$.panel <- table$.panel[match(counts$outcome, table$outcome)]
  counts$place <- places[cbind(match(as.character(counts$arm), arms) + 1, counts$.panel)]
  ground <- data.frame(.panel = in_order(levels(table$.panel)), top = c(low - 0.7 * step))
  times <- split(counts$time, counts$.panel)
  # A scale is told only of a panel's limits.
  panel_of <- function(limits, ranges) which.min(colSums(abs(ranges - limits)))
  heights <- function(limits) {
    j <- panel_of(limits, rbind(places[length(arms) + 1, ], high))
    c(places[, j], Filter(function(mark) mark >= low[[j]], pretty(c(low[[j]], high[[j]]))))
  }
  list(
    ggplot2::geom_rect(
      ggplot2::aes(xmin = -Inf, xmax = Inf, ymin = -Inf, ymax = .data$top), ground,
      fill = "white", inherit.aes = FALSE
    ),
    ggplot2::geom_text(
      ggplot2::aes(.data$time, .data$place, label = whole_numbers(.data$at_risk)), counts,
      size = 3, inherit.aes = FALSE
    ),
    ggplot2::scale_x_continuous(breaks = function(limits) {
      unique(times[[panel_of(limits, vapply(times, range, c(0, 0)))]])
    }),
    ggplot2::scale_y_continuous(breaks = heights, minor_breaks = NULL, labels = function(marks) {
      line <- match(marks, places)
      replace(names[line], is.na(line), format(marks[is.na(line)], trim = TRUE))
    })
  )
}
