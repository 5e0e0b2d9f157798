# What the wrappers of results that are built on the scores share.

# The class picks the result's autoplot() method.
as_result <- function(table, kind) {
  structure(table, class = union(paste0("mtcnnlstm_", kind), class(table)))
}

check_by <- function(by, call = caller_env()) {
  # A bare column name fails when it is evaluated.
  given <- tryCatch(by, error = identity)
  if (!is.null(given)) {
    check_string(given, "by", "the name of one column", call)
  }
}

# Columns that are named after the fit come from the user's data frame, which the core never sees
# whole. The core finds a covariate, such as "log(age)", by itself.
later_columns <- function(fit, columns, data, call = caller_env()) {
  check_fit(fit, call)
  rows <- training_data(fit, data, call)
  if (!is.character(columns)) {
    return(NULL)
  }
  columns <- setdiff(columns, unlist(fit$design$histories))
  others <- setdiff(columns, c(fit$design$covariates, fit$outcomes))
  if (is.null(rows) && length(others) > 0) {
    abort_input(
      sprintf("%s is not a covariate, and a restored fit keeps no other column.", quoted(others)),
      "Give the data that the model was fitted to as `data`.", call
    )
  }
  chosen <- function(table) {
    found <- intersect(columns, names(table))
    check_columns(table, c(others, found), call)
    if (length(found) > 0) list2DF(as.list(table)[found], nrow(table))
  }
  if (is_imputed(rows)) lapply(rows, chosen) else chosen(rows)
}

check_options <- function(options, known, call = caller_env()) {
  given <- rlang::names2(options)
  unknown <- given[!given %in% known | duplicated(given)]
  if (length(unknown) > 0) {
    abort_input(
      sprintf("Unknown argument: %s.", quoted(ifelse(nzchar(unknown), unknown, "(unnamed)"))),
      sprintf("The options are %s.", quoted(known, Inf)), call
    )
  }
}

# Calls a method that takes ate()'s choice of what to compare.
call_comparison <- function(fit, name, by, data, options, ..., keep = by, call = caller_env()) {
  check_by(by, call)
  known <- c("target", "contrast", "estimand", "horizon", "outcomes", "sample")
  known <- c(known, if (name == "vcov") "pairs")
  check_options(options, known, call)
  call_fit(
    fit, name, !!!options, ...,
    by = by, data = later_columns(fit, by, data, call), .keep = keep, .call = call
  )
}
