# Values on their way to and from the core. python/mtcnnlstm/r/convert.py is the other side.
#
#   data frame      DataFrame, with rows numbered from 0; an index does not come back
#   fit             Fit
#   matrix, array   ndarray of floats
#   named list      dict
#   other list      list; use as.list() where one value must still be a list
#   vector          list, or a scalar if it has length one; names are dropped
#   whole number    int
#   NA              NaN

to_python <- function(value, call) {
  if (is.null(value) || is.raw(value) || is.function(value) || reticulate::is_py_object(value)) {
    value
  } else if (is.data.frame(value)) {
    table_to_python(value, call)
  } else if (inherits(value, "mtcnnlstm")) {
    core_fit(value, call)
  } else if (inherits(value, "mtcnnlstm_core_object")) {
    c(list(.mtcnnlstm = "object", name = value$name), arguments_to_python(value$arguments, call))
  } else if (is.list(value)) {
    lapply(value, to_python, call)
  } else if (is.array(value) && !is.character(value)) {
    array(as.double(value), dim(value))
  } else {
    items <- lapply(as.vector(unname(value)), scalar_to_python)
    if (length(items) == 1) items[[1]] else items
  }
}

scalar_to_python <- function(value) {
  if (is.na(value)) {
    NaN
  } else if (is.double(value) && abs(value) <= 2^53 && value == round(value)) {
    list(.mtcnnlstm = "integer", value = value)
  } else {
    value
  }
}

arguments_to_python <- function(arguments, call) {
  named <- nzchar(rlang::names2(arguments))
  list(
    args = lapply(unname(arguments[!named]), to_python, call),
    kwargs = lapply(Filter(Negate(is.null), arguments[named]), to_python, call)
  )
}

table_to_python <- function(data, call) {
  columns <- do.call(c, unname(Map(spread_column, as.list(data), names(data), list(call))))
  check_distinct(names(columns), call)
  columns <- Map(
    function(values, name) c(list(name = name), column_to_python(values, name, call)),
    columns, enc2utf8(as.character(names(columns)))
  )
  list(
    .mtcnnlstm = "table", rows = nrow(data), columns = unname(columns),
    value_labels = attr(data, "value_labels", exact = TRUE)
  )
}

column_to_python <- function(values, name, call) {
  doubles <- function(kind, values) list(kind = kind, values = as.array(as.double(values)))
  if (inherits(values, "integer64")) {
    replace(column_to_python(as.character(values), name, call), "kind", "integer64")
  } else if (is.factor(values) || is.character(values)) {
    kind <- if (is.ordered(values)) "ordered" else if (is.factor(values)) "factor" else "text"
    levels <- if (is.factor(values)) levels(values) else unique(values)
    levels <- levels[!is.na(levels)]
    if (!all(validEnc(levels))) {
      abort_input(
        sprintf("Column '%s' holds text that is not valid in its encoding.", name),
        "Read the file again with its `fileEncoding`, such as \"latin1\".", call
      )
    }
    codes <- match(as.character(values), levels) - 1
    c(doubles(kind, codes), list(levels = as.list(enc2utf8(levels))))
  } else if (inherits(values, c("Date", "POSIXct"))) {
    if (any(is.infinite(values))) {
      abort_input(sprintf("Column '%s' has infinite dates.", name), "Set them to missing.", call)
    }
    doubles("date", as.double(values) * if (inherits(values, "Date")) 86400 else 1)
  } else if (inherits(values, "difftime")) {
    doubles("number", as.double(values, units = "days"))
  } else {
    doubles(if (is.logical(values)) "logical" else "number", values)
  }
}

from_python <- function(value, keep = NULL) {
  if (reticulate::is_py_object(value)) {
    value
  } else if (is.list(value) && identical(value[[".mtcnnlstm"]], "table")) {
    table_from_python(value, keep)
  } else if (is.list(value)) {
    lapply(value, from_python, keep)
  } else if (length(dim(value)) == 1) {
    as.vector(value)
  } else {
    value
  }
}

table_from_python <- function(table, keep) {
  columns <- lapply(table$columns, column_from_python)
  labels <- vapply(table$columns, `[[`, "", "name")
  ours <- !isTRUE(keep) & !labels %in% as.character(keep)
  for (i in which(ours & labels == "row" & vapply(columns, is.integer, NA))) {
    columns[[i]] <- columns[[i]] + 1L
  }
  names(columns) <- ifelse(ours, gsub("_", ".", labels, fixed = TRUE), labels)
  result <- list2DF(columns, nrow = table$rows)
  # A table of the user's own columns is data to compute with, and stays plain.
  if (isTRUE(keep)) {
    return(result)
  }
  for (name in names(plot_attributes)) attr(result, plot_attributes[[name]]) <- table$attrs[[name]]
  if (is.null(table$attrs$arms)) result else with_arms(result, table$attrs$arms)
}

column_from_python <- function(column) {
  values <- as.double(column$values)
  values[is.na(values)] <- NA
  levels <- as.character(column$levels)
  switch(column$kind,
    number = values,
    integer = as.integer(values),
    logical = as.logical(values),
    date = .POSIXct(round(values, 6), tz = "UTC"),
    duration = as.difftime(values, units = "days"),
    text = levels[values + 1],
    integer64 = bit64::as.integer64(levels[values + 1]),
    factor(levels[values + 1], levels, ordered = column$kind == "ordered")
  )
}
