# Messages are plain text, built with sprintf(): cli would run any braces in a user's column name.

abort_mtcnnlstm <- function(message, class, call, ...) {
  rlang::abort(message, c(class, "mtcnnlstm_error"), ..., call = call)
}

abort_input <- function(message, remedy = NULL, call = caller_env()) {
  abort_mtcnnlstm(c(message, i = remedy), "mtcnnlstm_input_error", call)
}

quoted <- function(values, most = 5) {
  shown <- sprintf("'%s'", utils::head(values, most))
  paste(c(shown, if (length(values) > most) "..."), collapse = ", ")
}

# A mistyped `new_data =` would otherwise return the training rows' predictions.
check_no_dots <- function(..., .call = caller_env()) {
  if (...length() > 0) {
    given <- rlang::names2(rlang::enexprs(...))
    known <- setdiff(names(formals(rlang::caller_fn())), "...")
    abort_input(
      sprintf("Unknown argument: %s.", quoted(ifelse(nzchar(given), given, "(unnamed)"))),
      sprintf("The arguments are %s.", quoted(known, Inf)), .call
    )
  }
}

check_data <- function(data, argument = "data", call = caller_env()) {
  if (missing(data) || !is.data.frame(data)) {
    abort_input(sprintf("`%s` must be a data frame.", argument), call = call)
  }
}

check_fit <- function(fit, call = caller_env()) {
  if (!inherits(fit, "mtcnnlstm")) {
    abort_input("`fit` must be a result of `fit_mtcnnlstm()`.", call = call)
  }
}

check_string <- function(value, argument, what, call = caller_env()) {
  # A bare column name fails when it is evaluated.
  if (!rlang::is_string(tryCatch(value, error = function(error) NULL))) {
    abort_input(sprintf("`%s` must be %s, in quotes.", argument, what), call = call)
  }
}

check_choice <- function(value, argument, choices, call = caller_env()) {
  if (!rlang::is_string(value, choices)) {
    abort_input(sprintf("`%s` must be one of %s.", argument, quoted(choices, Inf)), call = call)
  }
}

check_columns <- function(data, columns, call = caller_env()) {
  absent <- setdiff(columns, names(data))
  if (length(absent) > 0) {
    distance <- utils::adist(absent[[1]], names(data), ignore.case = TRUE)
    close <- names(data)[distance <= min(2, nchar(absent[[1]]) / 3)]
    abort_input(
      sprintf("The data has no column %s.", quoted(absent)),
      if (length(close) > 0) {
        sprintf("Did you mean %s?", quoted(close))
      } else {
        sprintf("It has %s.", quoted(names(data), 10))
      },
      call
    )
  }
  check_distinct(names(data)[names(data) %in% columns], call)
}

check_distinct <- function(columns, call) {
  repeated <- unique(columns[duplicated(columns)])
  if (length(repeated) > 0) {
    abort_input(sprintf("Several columns are called %s.", quoted(repeated)), "Rename them.", call)
  }
}
