# Columns as people have them, reduced to plain vectors.

# Takes off the classes whose stored numbers are not their values.
plain_column <- function(values) {
  if (inherits(values, "haven_labelled")) {
    unlabelled(values)
  } else if (inherits(values, "POSIXlt")) {
    as.POSIXct(values)
  } else if (inherits(values, "integer64")) {
    # Loading it registers the method that converts its numbers.
    rlang::check_installed("bit64")
    as.double(values)
  } else {
    values
  }
}

# A labelled column counts as its codes, as in lm(). SPSS's declared missing values are missing.
unlabelled <- function(values) {
  codes <- as.vector(unclass(values))
  codes[codes %in% attr(values, "na_values")] <- NA
  range <- attr(values, "na_range")
  if (!is.null(range)) {
    codes[which(codes >= range[[1]] & codes <= range[[2]])] <- NA
  }
  codes
}

# Lets `treated` and `event` name a labelled column's value by its label.
labelled_code <- function(values, label) {
  codes <- attr(values, "labels", exact = TRUE)
  if (rlang::is_string(label) && label %in% names(codes)) codes[[label]] else label
}

# A named list of vectors. The columns of a matrix `x` become x.1, x.2, or x.a, x.b if named.
spread_column <- function(values, name, call) {
  values <- plain_column(values)
  if (!is.atomic(values) || is.complex(values) || is.raw(values) || length(dim(values)) > 2) {
    abort_input(
      sprintf("Column '%s' must hold numbers, text, factors, logicals or dates.", name),
      "Convert it, or leave it out.", call
    )
  }
  if (!is.matrix(values)) {
    return(rlang::set_names(list(values), name))
  }
  each <- seq_len(ncol(values))
  labels <- if (ncol(values) == 1) name else paste(name, colnames(values) %||% each, sep = ".")
  rlang::set_names(lapply(each, function(j) as.vector(unclass(values)[, j])), labels)
}
