# Results are data frames of the class `mtcnnlstm_table`. Their attribute `arms` is a list of the
# `treatment` column's name and the labels of `control` and `treated`, or else a `description`.
# Their prints and plots show it.

# What else a result carries for its plot, by the core's name for it.
plot_attributes <- c(
  labels = "labels", units = "units", levels = "covariate_levels", sides = "sides", band = "band",
  doses = "doses", at_risk = "at_risk"
)

with_arms <- function(table, arms) {
  attr(table, "arms") <- if (!is.null(arms)) c(arms, rows = nrow(table))
  others <- setdiff(class(table), c("mtcnnlstm_table", "data.frame"))
  class(table) <- c(others, "mtcnnlstm_table", "data.frame")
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

# What an effect is, on which scale and for whom.
scope_columns <- c("contrast", "target", "horizon")

#' @export
print.mtcnnlstm_table <- function(x, ...) {
  # A column of the scope that has one value is said once, below the table.
  scope <- if (all(c("estimate", "target") %in% names(x))) intersect(scope_columns, names(x))
  values <- lapply(as.list(x)[scope], function(column) unique(column[!is.na(column)]))
  complete <- !vapply(as.list(x)[scope], anyNA, NA) | scope == "horizon"
  values <- values[lengths(values) == 1 & complete]
  print(as.data.frame(x)[setdiff(names(x), names(values))], ...)
  said <- paste(names(values), vapply(values, format, ""), sep = ": ", collapse = "; ")
  writeLines(c(if (length(values) > 0) said, arms_text(x)))
  invisible(x)
}

#' @export
`[.mtcnnlstm_table` <- function(x, ...) {
  part <- NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  for (name in plot_attributes) attr(part, name) <- attr(x, name, exact = TRUE)
  with_arms(part, arms_of(x))
}

#' @export
as.data.frame.mtcnnlstm_table <- function(x, ...) {
  plain <- NextMethod()
  for (name in c("arms", plot_attributes)) attr(plain, name) <- NULL
  plain
}

#' @export
rbind.mtcnnlstm_table <- function(...) {
  parts <- list(...)
  framed <- vapply(parts, is.data.frame, NA)
  tables <- parts[framed]
  parts[framed] <- with_same_columns(lapply(tables, as.data.frame))
  stack <- do.call(rbind.data.frame, parts)
  # What only some of the tables say must not be said of all.
  shared <- function(values) if (length(unique(values)) == 1) values[[1]]
  for (name in plot_attributes) {
    attr(stack, name) <- shared(lapply(tables, attr, name, exact = TRUE))
  }
  class(stack) <- shared(lapply(tables, class)) %||% "data.frame"
  with_arms(stack, shared(lapply(tables, arms_of)))
}

with_same_columns <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  for (name in columns) {
    given <- Filter(Negate(is.null), lapply(tables, `[[`, name))
    # Numbers would be lost among a factor's levels.
    as_text <- length(unique(vapply(given, is.factor, NA))) > 1
    tables <- lapply(tables, function(table) {
      values <- table[[name]] %||% given[[1]][rep(NA_integer_, nrow(table))]
      table[[name]] <- if (as_text) as.character(values) else values
      table
    })
  }
  lapply(tables, `[`, columns)
}
