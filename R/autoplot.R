#' Plot the effects
#'
#' Each outcome has a panel on its own scale. Most results have an `autoplot()` too, and `plot()`
#' draws what that makes. Restyle it as any ggplot, as in `autoplot(fit) + ggplot2::theme_bw()`.
#'
#' @param object,x A result of [fit_mtcnnlstm()].
#' @param level The confidence level.
#' @param ... Must be empty, except in `plot()`, which passes it to `autoplot()`.
#' @param type `"effects"` shows the average effects with their intervals. `"individual"` shows the
#'   distribution of the training rows' predicted effects, with a line at the average effect.
#' @return A ggplot, which `plot()` returns invisibly.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' autoplot(fit)
#' autoplot(fit, type = "individual")
#' @export
autoplot.mtcnnlstm <- function(object, type = "effects", level = 0.95, ...) {
  check_no_dots(...)
  check_choice(type, "type", c("effects", "individual"))
  effects <- average_effects(object, level)
  if (type == "effects") {
    plot <- autoplot(effects)
    return(plot + ggplot2::labs(x = sub("its", paste0(100 * level, "%"), plot$labels$x)))
  }
  compared <- unique(effects[["arm"]]) %||% list(NULL)
  predicted <- lapply(compared, function(arm) cate(object, arm = arm))
  by_outcome <- lapply(unique(effects$outcome), function(name) lapply(predicted, `[[`, name))
  effects$panel <- in_order(outcome_titles(effects))
  plot_individual(effects, unlist(by_outcome)) +
    arms_caption(effects) +
    ggplot2::geom_vline(xintercept = 0, linetype = "dashed", colour = "grey40") +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, face = "bold"))
}

#' @rdname autoplot.mtcnnlstm
#' @export
plot.mtcnnlstm <- function(x, ...) {
  drawn <- autoplot(x, ...)
  print(drawn)
  invisible(drawn)
}

#' @export
plot.mtcnnlstm_table <- function(x, ...) {
  methods <- lapply(class(x), function(class) utils::getS3method("autoplot", class, TRUE))
  if (all(vapply(methods, is.null, NA))) NextMethod() else plot.mtcnnlstm(x, ...)
}

plot_individual <- function(effects, individual) {
  long <- data.frame(panel = rep(effects$panel, each = length(individual) / nrow(effects)))
  long$effect <- individual
  ggplot2::ggplot(long, ggplot2::aes(.data$effect)) +
    ggplot2::geom_histogram(bins = 40, fill = accent_colour, alpha = 0.7) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$estimate), effects) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free") +
    ggplot2::labs(x = "Predicted effect (solid line: average effect)", y = "Rows") +
    ggplot2::theme_minimal()
}
