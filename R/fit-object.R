# A fit is a plain list, so saveRDS() and knitr's cache just work. It holds the core's fit as bytes,
# and the tables that print() and tidy() show.

model_classes <- list(
  "published fit" = "mtcnnlstm_published",
  predictor = "mtcnnlstm_predictor", rule = "mtcnnlstm_rule"
)

# `core` is the Python fit, predictor or rule. Without a `design`, that is read from its metadata.
new_fit <- function(core, design = NULL, data = NULL, call = caller_env()) {
  metadata <- if (!is.null(design)) design_metadata(design)
  kept <- call_core("snapshot", core, metadata, .call = call)
  design <- design %||% design_from_metadata(kept$metadata, c(kept$covariates, kept$optional))
  fit <- kept[setdiff(names(kept), c("kind", "covariates", "optional", "histories", "metadata"))]
  fit$training <- if (!is.null(fit$training)) fit$training == 1
  fit$design <- c(design[c("formula", "terms")], kept[c("covariates", "optional", "histories")])
  fit$design$expanded <- design$expanded
  # Its parent makes readRDS() load this package, and with it the fit's methods.
  fit$anchor <- new.env(parent = topenv())
  if (kept$kind == "fit") {
    fit[names(kept_calls)] <- lapply(kept_calls, function(name) {
      call_python(core, name, list(), call = call)
    })
  }
  class(fit) <- c(model_classes[[kept$kind]], "mtcnnlstm")
  held <- transient(fit)
  held$core <- core
  # A copy, because data.table can reorder the user's rows in place.
  held$data <- rlang::duplicate(analysed_rows(fit, data))
  fit
}

# Of start-stop rows, a fit has each person's earliest.
analysed_rows <- function(fit, data) {
  if (is_imputed(data)) {
    return(lapply(data, analysed_rows, fit = fit))
  }
  earliest <- fit[["earliest"]]
  if (is.null(earliest) || is.null(data) || nrow(data) == fit$rows) data else data[earliest, ]
}

kept_calls <- c(description = "describe", effects = "ate", overview = "glance")

# One of `kept_calls`. If the model has none, the core gives its reason. Version 0.1.0 kept those of
# another estimator, so they are worked out again, and without Python are marked as old.
kept_result <- function(fit, name, call = caller_env()) {
  if (!is.null(fit[[name]]) && (!is.null(fit[["format"]]) || is.null(fit[["effects"]]))) {
    return(fit[[name]])
  }
  without_python <- function(error) {
    if (is.null(fit[[name]])) rlang::cnd_signal(error)
    if (name == "description") {
      return(c(fit[[name]], old_results))
    }
    rlang::warn(old_results, "mtcnnlstm_warning")
    fit[[name]]
  }
  tryCatch(call_fit(fit, kept_calls[[name]], .call = call), mtcnnlstm_setup_error = without_python)
}

old_results <- paste(
  "These results are old: they come from the estimator of mtcnnlstm 0.1.0.",
  "With Python, they are worked out again."
)

# An environment that lives as long as the fit does in this process. R does not serialise what a
# weak reference points to, so neither a Python pointer nor the user's data reaches a file.
transient <- function(fit) {
  anchor <- fit$anchor
  if (is.null(anchor$reference) || is.null(rlang::wref_value(anchor$reference))) {
    anchor$reference <- rlang::new_weakref(anchor, new.env(parent = emptyenv()))
  }
  rlang::wref_value(anchor$reference)
}

core_fit <- function(fit, call = caller_env()) {
  held <- transient(fit)
  held$core <- held$core %||% call_core("restore", fit$bytes, .call = call)
  held$core
}

# The data frame that the model was fitted to, with all its columns, or a list of imputed ones. A
# restored fit has lost it: the result is then NULL, unless the user gives it again as `data`.
training_data <- function(fit, data = NULL, call = caller_env()) {
  if (is.null(data)) {
    return(transient(fit)$data)
  }
  tables <- analysed_rows(fit, as_tables(data, call))
  same <- nrow(tables[[1]]) == fit$rows &&
    call_core("is_training_data", fit, new_frame(fit, tables[[1]], TRUE, call), .call = call)
  if (!same) {
    abort_input(
      "`data` must hold the rows that the model was fitted to, in the same order.",
      "Give any other rows as `newdata`.", call
    )
  }
  if (is_imputed(data)) tables else tables[[1]]
}
