# The formula's terms, as JSON in a saved fit. A file may come from anyone, so its text is run only
# if it calls nothing but these pure functions, on columns and constants.

pure_functions <- list(
  base = c(
    "(", "+", "-", "*", "/", "^", "%%", "%/%", ":", "==", "!=", "<", "<=", ">", ">=", "!", "&",
    "|", "%in%", "I", "abs", "as.character", "as.double", "as.factor", "as.integer", "as.numeric",
    "c", "ceiling", "cos", "cut", "exp", "factor", "floor", "ifelse", "is.na", "list", "log",
    "log10", "log1p", "log2", "pmax", "pmin", "round", "scale", "sin", "sqrt"
  ),
  stats = "poly",
  splines = c("bs", "ns")
)

pure_environment <- function() {
  list2env(list(poly = stats::poly, bs = splines::bs, ns = splines::ns), parent = baseenv())
}

is_pure <- function(expr, sources) {
  if (is.name(expr)) {
    return(as.character(expr) %in% sources)
  }
  if (!is.call(expr)) {
    return(is.null(expr) || is.atomic(expr))
  }
  allowed <- Map(
    function(names, package) rlang::is_call(expr, names, ns = c("", package)),
    pure_functions, names(pure_functions)
  )
  any(unlist(allowed)) && all(vapply(as.list(expr)[-1], is_pure, NA, sources))
}

design_metadata <- function(design) {
  terms <- lapply(design$terms, function(term) {
    saved <- term[intersect(c("name", "sources", "columns", "units", "rowwise"), names(term))]
    c(saved, list(levels = term$levels, code = term_code(term)))
  })
  list(
    formula = design$formula, expanded = design$expanded, terms = terms,
    version = as.character(getRversion())
  )
}

term_code <- function(term) {
  pure <- pure_environment()
  # The user's own function may share its name with a pure one.
  for (name in names(term$functions)) {
    if (!identical(term$functions[[name]], get0(name, pure))) {
      return(NULL)
    }
  }
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  deparse1(term$expr, backtick = TRUE, control = control)
}

# A fit made in Python has no metadata, and reads its `columns` by name.
design_from_metadata <- function(metadata, columns) {
  terms <- lapply(metadata[["terms"]], function(saved) {
    sources <- as.character(saved[["sources"]])
    expr <- quietly(str2lang(saved[["code"]]))
    list(
      name = saved[["name"]],
      expr = if (is.language(expr) && is_pure(expr, sources)) expr,
      sources = sources,
      columns = as.character(saved[["columns"]]),
      functions = pure_environment(),
      levels = lapply(saved[["levels"]], as.character),
      units = saved[["units"]],
      rowwise = isTRUE(saved[["rowwise"]])
    )
  })
  plain <- lapply(setdiff(columns, term_field(terms, "columns")), column_term)
  list(formula = metadata[["formula"]], expanded = metadata[["expanded"]], terms = c(terms, plain))
}
