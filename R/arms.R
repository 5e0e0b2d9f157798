# Results carry the user's names for the arms in the attribute `arms`: a list of the `treatment`
# column's name and the labels of `control` and `treated`, or else a `description`. Their prints and
# plots show it.

with_arms <- function(table, arms) {
  attr(table, "arms") <- if (!is.null(arms)) c(arms, rows = nrow(table))
  others <- setdiff(class(table), c("mtcnnlstm_table", "data.frame"))
  class(table) <- c(others, if (!is.null(arms)) "mtcnnlstm_table", "data.frame")
  table
}

arms_of <- function(table) {
  arms <- attr(table, "arms", exact = TRUE)
  # dplyr::bind_rows() keeps the first table's attributes for rows that may come from other fits.
  if (isTRUE(nrow(table) <= arms$rows)) arms[names(arms) != "rows"]
}

arms_text <- function(table) {
  arms <- arms_of(table)
  arms[["description"]] %||% sprintf(
    "Treatment '%s': treated is '%s', control is '%s'", arms$treatment, arms$treated, arms$control
  )
}

#' @export
print.mtcnnlstm_table <- function(x, ...) {
  NextMethod()
  writeLines(arms_text(x))
  invisible(x)
}

#' @export
`[.mtcnnlstm_table` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) with_arms(part, arms_of(x)) else part
}

#' @export
as.data.frame.mtcnnlstm_table <- function(x, ...) {
  with_arms(NextMethod(), NULL)
}

#' @export
rbind.mtcnnlstm_table <- function(...) {
  # Results of fits with different arms must not all print under the first one's.
  arms <- unique(lapply(Filter(is.data.frame, list(...)), arms_of))
  with_arms(rbind.data.frame(...), if (length(arms) == 1) arms[[1]])
}

# A plot's caption: any `note`, and then the arms.
arms_caption <- function(table, note = NULL) {
  lines <- c(note, arms_text(table))
  ggplot2::labs(caption = if (length(lines) > 0) paste(lines, collapse = "\n"))
}

accent_colour <- "#1f5f8b"
arm_palette <- c("#D55E00", accent_colour, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "black")

# Arms in the order of their colours. Control and treated always have the first two.
arm_factor <- function(arms) {
  sides <- c("control", "treated")
  factor(arms, if (all(arms %in% sides)) sides else unique(arms))
}

# Scales for a column made by arm_factor(), which differ in greyscale too.
arm_colours <- function(table, title = NULL) {
  arms <- arms_of(table)
  labels <- function(arm) {
    named <- arm %in% intersect(c("control", "treated"), names(arms))
    replace(arm, named, sprintf("%s (%s)", unlist(arms[arm[named]]), arm[named]))
  }
  lines <- rep_len(c("dashed", "solid", "dotted", "dotdash"), 100)
  list(
    ggplot2::scale_fill_manual(
      title,
      values = rep_len(arm_palette, 100), aesthetics = c("colour", "fill"), labels = labels
    ),
    ggplot2::scale_linetype_manual(title, values = lines, labels = labels)
  )
}
