# Plots of treatment rules. python/mtcnnlstm/plots/policies.py draws the same ones.

#' @export
autoplot.mtcnnlstm_rule <- function(object, ...) {
  check_no_dots(...)
  nodes <- call_fit(object, "nodes")
  leaf <- !is.na(nodes$arm) & nzchar(nodes$arm)
  nodes$label[leaf] <- sprintf("%s\n%.0f%%", nodes$label[leaf], 100 * nodes$share[leaf])
  nodes$colour <- replace(
    rep("grey30", nrow(nodes)), leaf, rep_len(arm_palette, 100)[arm_factor(nodes$arm[leaf])]
  )
  branches <- nodes[!is.na(nodes$parent.x), ]
  branches$branch <- vapply(branches$branch, function(x) paste(strwrap(x, 22), collapse = "\n"), "")
  ggplot2::ggplot(nodes, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$parent.x, yend = .data$parent.y), branches,
      colour = "grey60"
    ) +
    ggplot2::geom_label(
      ggplot2::aes((.data$parent.x + 2 * .data$x) / 3, .data$y + 0.5, label = .data$branch),
      branches,
      size = 3.2, fill = "white"
    ) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label, colour = I(.data$colour)),
      fill = "white"
    ) +
    ggplot2::expand_limits(x = range(nodes$x) + c(-0.5, 0.5), y = range(nodes$y) + c(-0.3, 0.2)) +
    arms_caption(nodes) +
    ggplot2::theme_void()
}

#' @export
autoplot.mtcnnlstm_budget <- function(object, ...) {
  check_no_dots(...)
  ggplot2::ggplot(object, ggplot2::aes(.data$budget, .data$estimate)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      fill = accent_colour, alpha = 0.2
    ) +
    ggplot2::geom_line(colour = accent_colour) +
    ggplot2::geom_line(ggplot2::aes(y = .data$at.random), linetype = "dotted") +
    zero_line() +
    ggplot2::labs(x = "Budget: the greatest share treated", y = "Gain over treating nobody") +
    arms_caption(object, "Dotted: treating as many, at random") +
    ggplot2::theme_minimal()
}

#' @export
autoplot.mtcnnlstm_tradeoff <- function(object, ...) {
  check_no_dots(...)
  first <- object$outcome == object$outcome[[1]]
  both <- data.frame(x = as.data.frame(object[first, ]), y = as.data.frame(object[!first, ]))
  titles <- unique(outcome_titles(object))
  ggplot2::ggplot(both, ggplot2::aes(.data$x.estimate, .data$y.estimate)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$x.conf.low, xmax = .data$x.conf.high),
      colour = accent_colour, alpha = 0.3
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$y.conf.low, ymax = .data$y.conf.high),
      colour = accent_colour, alpha = 0.3
    ) +
    ggplot2::geom_path(colour = accent_colour) +
    ggplot2::geom_point(colour = accent_colour) +
    ggplot2::geom_text(
      ggplot2::aes(label = sprintf("%.0f%%", 100 * .data$x.share.treated)),
      hjust = -0.2, vjust = -0.5, check_overlap = TRUE
    ) +
    zero_line() +
    ggplot2::geom_vline(xintercept = 0, linetype = "dashed", colour = "grey40") +
    ggplot2::labs(x = titles[[1]], y = titles[[2]]) +
    arms_caption(object, "Changes from treating nobody, with each rule's share treated") +
    ggplot2::theme_minimal()
}
