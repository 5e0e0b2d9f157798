# Words for columns and outcomes, for tables and figures.

# By column, and by a term that only makes one a factor. The user's come before haven's.
column_labels <- function(data, terms, given, call) {
  labels <- Filter(rlang::is_string, lapply(as.list(data), attr, "label", exact = TRUE))
  labels[names(given)] <- checked_words(given, "labels", call)
  for (term in terms) {
    factoring <- rlang::is_call(term$expr, c("factor", "as.factor", "as_factor", "ordered"))
    if (factoring && is.name(term$expr[[2]]) && is.null(labels[[term$name]])) {
      labels[[term$name]] <- labels[[term$sources[[1]]]] %||% term$sources[[1]]
    }
  }
  lapply(labels[nzchar(names(labels))], enc2utf8)
}

checked_words <- function(words, argument, call) {
  words <- as.list(words)
  if (length(words) > 0 && !(rlang::is_named(words) && all(vapply(words, rlang::is_string, NA)))) {
    abort_input(
      sprintf("`%s` must be text, named after columns.", argument),
      "For example, `labels = c(wt = \"Weight\"), units = c(wt = \"kg\")`.", call
    )
  }
  words
}

# Gives each of the core's outcomes its label and its unit.
worded_outcomes <- function(outcomes, labels, units, call) {
  names <- vapply(outcomes, function(outcome) outcome$terms[[1]]$name, "")
  units <- checked_words(units, "units", call)
  if (!all(names(units) %in% names)) {
    abort_input(sprintf("`units` must be named after the outcomes %s.", quoted(names)), call = call)
  }
  Map(function(outcome, name) {
    object <- outcome$object
    object$arguments$unit <- units[[name]] %||% outcome$terms[[1]]$units
    # Competing causes are named by their own levels.
    object$arguments$label <- if (is.null(object$arguments$censored)) labels[[name]]
    object
  }, outcomes, names)
}

# Labels columns, or rows such as "sex: male", by what a result carries.
worded <- function(names, table) {
  labels <- unlist(attr(table, "labels", exact = TRUE))
  names <- as.character(names)
  columns <- ifelse(names %in% names(labels), names, sub(": .*", "", names))
  known <- columns %in% names(labels)
  replace(names, known, paste0(labels[columns], substring(names, nchar(columns) + 1))[known])
}

unit_of <- function(outcomes, table) {
  units <- c(character(), unlist(attr(table, "units", exact = TRUE)))
  unname(units[as.character(outcomes)])
}
