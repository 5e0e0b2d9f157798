# A fit is a plain list, so saveRDS() and knitr's cache just work. It holds the core's fit as bytes,
# and the tables that print() and tidy() show.

# `core` is the Python fit. Without a `design`, it is read from the fit's metadata.
new_fit <- function(core, design = NULL, data = NULL, call = caller_env()) {
  if (inherits(core, "mtcnnlstm.published.single.PublishedFit")) {
    return(new_published(core, design, data, call))
  }
  metadata <- if (!is.null(design)) design_metadata(design)
  kept <- call_core("bridge.snapshot", core, metadata, .call = call)
  design <- design %||% design_from_metadata(kept$metadata, c(kept$covariates, kept$optional))
  fit <- structure(
    list(
      description = as.character(kept$description),
      effects = call_python(core, "ate", list(), call = call),
      overview = call_python(core, "glance", list(), call = call),
      rows = kept$rows,
      outcomes = kept$outcomes,
      design = c(design[c("formula", "terms")], kept[c("covariates", "optional")]),
      bytes = kept$bytes,
      # Its parent makes readRDS() load this package, and with it the fit's methods.
      anchor = new.env(parent = topenv())
    ),
    class = "mtcnnlstm"
  )
  held <- transient(fit)
  held$core <- core
  # A copy, because data.table can reorder the user's rows in place.
  held$data <- rlang::duplicate(data)
  fit
}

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
  held$core <- held$core %||% call_core("bridge.restore", fit$bytes, .call = call)
  held$core
}

# The data frame that the model was fitted to, with all its columns. A restored fit has lost it:
# the result is then NULL, unless the user gives it again as `data`.
training_data <- function(fit, data = NULL, call = caller_env()) {
  if (is.null(data)) {
    return(transient(fit)$data)
  }
  check_data(data, call = call)
  same <- nrow(data) == fit$rows &&
    call_core("bridge.is_training_data", fit, new_frame(fit, data, TRUE, call), .call = call)
  if (!same) {
    abort_input(
      "`data` must hold the rows that the model was fitted to, in the same order.",
      "Give any other rows as `newdata`.", call
    )
  }
  data
}
