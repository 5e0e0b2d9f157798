# Multiple imputation: the data as a list of tables.

# One data frame, a list of them or a `mids`, as a list.
as_tables <- function(data, call = caller_env()) {
  if (inherits(data, "mids")) {
    rlang::check_installed("mice", "to complete a `mids`.", call = call)
    completed <- unname(as.list(mice::complete(data, "all")))
    return(lapply(completed, with_labels_of, data$data))
  }
  if (!is_imputed(data)) {
    check_data(data, call = call)
    return(list(data))
  }
  if (length(data) == 0 || !all(vapply(data, is.data.frame, NA))) {
    abort_input("`data` must be a data frame, a list of imputed ones, or a `mids`.", call = call)
  }
  unname(unclass(data))
}

is_imputed <- function(data) {
  is.list(data) && !is.data.frame(data)
}

with_labels_of <- function(table, original) {
  for (name in names(original)) {
    attr(table[[name]], "label") <- attr(original[[name]], "label", exact = TRUE)
  }
  table
}

# The core sees only the columns of the formula, and so would miss these.
check_unstacked <- function(data, call = caller_env()) {
  numbering <- unlist(call_core("numbering_columns", as.list(names(data)), .call = call))
  call_core("refuse_stacked", list2DF(as.list(data)[numbering], nrow(data)), .call = call)
}

# The first table, with gaps where the others differ from it.
unimputed <- function(tables) {
  table <- tables[[1]]
  for (other in tables[-1]) {
    for (name in intersect(names(Filter(is.atomic, table)), names(other))) {
      table[[name]][which(table[[name]] != other[[name]])] <- NA
    }
  }
  table
}
