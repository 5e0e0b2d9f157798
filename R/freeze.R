# Making a transformed term independent of the training rows, and of the caller's environment.

# Writes into a call what it learned from the training rows: the centre of scale(), the basis of
# poly(), the value of mean(age) or of a constant defined outside the data.
freeze <- function(expr, inputs, functions) {
  if (!is.language(expr) || (is.name(expr) && as.character(expr) %in% c("", names(inputs)))) {
    return(expr)
  }
  value <- quietly(eval(expr, inputs, functions))
  if (is.null(value) || is.function(value)) {
    return(expr)
  }
  if (is.atomic(value) && NROW(value) != NROW(inputs[[1]])) {
    return(value)
  }
  if (is.name(expr) || rlang::is_call(expr, c("$", "@"))) {
    return(expr)
  }
  expr <- as.call(c(expr[[1]], lapply(as.list(expr)[-1], freeze, inputs, functions)))
  if (rlang::is_call(expr, "scale", ns = c("", "base"))) {
    # makepredictcall() adds `center` and `scale` by name, and misses base::scale().
    expr <- match.call(scale, expr)
    expr[[1]] <- quote(scale)
  }
  stats::makepredictcall(value, expr)
}

# Terms such as rank(age) and cut(age, 3) would give new rows another meaning without any error.
# They show themselves by changing when they are computed on part of the training rows.
is_rowwise <- function(term, data, value) {
  inputs <- term_inputs(term, data)
  sorted <- order(if (is.matrix(value)) value[, 1] else value, na.last = NA)
  singles <- sorted[unique(round(seq(1, max(1, length(sorted)), length.out = 5)))]
  parts <- c(list(seq_len(nrow(data)), rev(sorted[c(TRUE, FALSE)])), singles[!is.na(singles)])
  all(vapply(parts, function(rows) {
    part <- quietly(eval(term$expr, lapply(inputs, take_rows, rows), term$functions))
    expected <- as.vector(take_rows(value, rows))
    isTRUE(all.equal(as.vector(part), expected, check.attributes = FALSE))
  }, NA))
}

take_rows <- function(values, rows) {
  if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
}

quietly <- function(code) {
  tryCatch(suppressWarnings(code), error = function(error) NULL)
}

free_names <- function(fun) {
  suppressWarnings(codetools::findGlobals(fun, merge = FALSE))
}

# Copies the named objects out of `env`, so that saveRDS() does not write all that `env` holds.
# The user's own functions are cut loose in the same way.
capture_names <- function(functions, variables, env, enclosing = list()) {
  captured <- new.env(parent = .BaseNamespaceEnv)
  found <- c(
    mget(functions, env, "function", list(NULL), inherits = TRUE),
    mget(variables, env, "any", list(NULL), inherits = TRUE)
  )
  for (name in names(Filter(Negate(is.null), found))) {
    value <- found[[name]]
    if (!identical(value, get0(name, baseenv()))) {
      captured[[name]] <- if (is_users_function(value)) cut_loose(value, enclosing) else value
    }
  }
  captured
}

is_users_function <- function(value) {
  rlang::is_closure(value) && !isNamespace(environment(value))
}

# `enclosing` pairs the functions being copied with their copies, for those that call themselves.
cut_loose <- function(fun, enclosing) {
  for (pair in enclosing) {
    if (identical(pair$original, fun)) {
      return(pair$copy)
    }
  }
  copy <- utils::removeSource(fun)
  environment(copy) <- new.env(parent = .BaseNamespaceEnv)
  used <- free_names(fun)
  enclosing <- c(enclosing, list(list(original = fun, copy = copy)))
  captured <- capture_names(used$functions, used$variables, environment(fun), enclosing)
  list2env(as.list(captured, all.names = TRUE), environment(copy))
  copy
}
