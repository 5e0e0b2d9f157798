# Results carry the user's names for the arms in the attribute `arms`: a list of the `treatment`
# column's name and the labels of `control` and `treated`. Their prints and plots show it.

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
  sprintf(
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
arm_palette <- c(control = "#D55E00", treated = accent_colour)

arm_colours <- function(table) {
  arms <- arms_of(table)
  ggplot2::scale_fill_manual(
    NULL,
    values = arm_palette, aesthetics = c("colour", "fill"),
    labels = function(arm) if (is.null(arms)) arm else sprintf("%s (%s)", unlist(arms[arm]), arm)
  )
}
