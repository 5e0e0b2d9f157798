# The trajectory() terms of a formula.

is_history <- function(expr) {
  rlang::is_call(expr, "trajectory", ns = c("", "mtcnnlstm"))
}

# The right side of a formula. The result holds the core's `objects` in the order given, the
# `expressions` and `terms` of them, those of any `index` times, and the `data`, to which the
# values of `fd` objects have been added. `others` are the columns that `.` stands for.
read_covariates <- function(rhs, data, others, env, call) {
  expressions <- variables_of(rhs, data, others, call)
  marked <- vapply(expressions, is_history, NA)
  found <- vector("list", length(expressions))
  for (i in which(marked)) {
    found[[i]] <- read_history(expressions[[i]], data, env, call)
    data <- found[[i]]$data
  }
  part <- function(field) do.call(c, lapply(found, `[[`, field))
  # `. + trajectory(sbp)` names the readings twice, and means them as a history only.
  readings <- term_field(part("terms"), "sources")
  named <- if (any(marked)) variables_of(rhs, data, setdiff(others, readings), call)
  for (i in which(!marked)) {
    expr <- expressions[[i]]
    if (!is.name(expr) || !as.character(expr) %in% readings || list(expr) %in% named) {
      term <- learn_term(expr, data, env, call)
      found[[i]] <- list(objects = as.list(term$columns), terms = list(term))
    }
  }
  objects <- as.list(part("objects"))
  list(
    objects = objects, terms = part("terms"), index = part("index"), data = data,
    expressions = expressions[lengths(found) > 0]
  )
}

read_history <- function(expr, data, env, call) {
  given <- history_arguments(expr, data, env, call)
  x <- given$x
  name <- given$name %||% if (is.name(x)) as.character(x) else deparse1(x)
  times <- given$times
  if (is.name(x) && !as.character(x) %in% names(data) && is_curves(get0(as.character(x), env))) {
    data <- with_curves(data, as.character(x), env, times, call)
  }
  if (rlang::is_call(x, "cbind")) {
    terms <- lapply(unname(as.list(x)[-1]), learn_term, data, env, call)
  } else {
    terms <- list(learn_term(x, data, env, call))
    times <- times %||% labelled_times(colnames(term_value(terms[[1]], data, call)))
  }
  arguments <- list(
    name, as.list(term_field(terms, "columns")),
    times = core_times(times), dated = is_dated(times), index_time = given$index_time
  )
  column <- rlang::is_string(given$index_time)
  if (!column && !is.null(given$index_time)) {
    if (is_dated(times) && !is_dated(given$index_time)) {
      abort_input("`times` are dates, but `index_time` is not.", "Give it as a date.", call)
    }
    arguments$index_time <- core_moment(given$index_time, call)
  }
  # The core checks the times before fda meets them.
  checked <- call_core("Trajectory", !!!arguments, .call = call)
  splines <- history_splines(core_times(times) %||% unlist(checked$times), given$basis, call)
  list(
    objects = list(core_object("Trajectory", !!!arguments, !!!splines)),
    terms = terms,
    index = if (column) list(learn_term(as.name(given$index_time), data, env, call)),
    data = data
  )
}

# `x` stays an expression, and a bare column as `index_time` becomes its name.
history_arguments <- function(expr, data, env, call) {
  given <- tryCatch(
    {
      given <- as.list(match.call(trajectory, expr))[-1]
      if (is.name(given$index_time) && as.character(given$index_time) %in% names(data)) {
        given$index_time <- as.character(given$index_time)
      }
      settings <- names(given) != "x"
      c(given[!settings], lapply(given[settings], eval, env))
    },
    error = function(error) {
      problem <- sprintf("The term '%s' could not be read.", deparse1(expr))
      abort_input(problem, conditionMessage(error), call)
    }
  )
  if (!is.language(given$x)) {
    abort_input("`trajectory()` needs readings.", "Write `trajectory(sbp, times = ...)`.", call)
  }
  given
}

with_curves <- function(data, name, env, times, call) {
  values <- timed_matrix(get(name, env), times, call)
  if (nrow(values) != nrow(data)) {
    abort_input(
      sprintf("'%s' has %d curves, and the data %d rows.", name, nrow(values), nrow(data)),
      "Give a curve for each row, in the same order.", call
    )
  }
  # Not every kind of data frame takes a matrix column.
  data <- as.data.frame(data)
  data[[name]] <- values
  data
}

history_splines <- function(times, basis, call) {
  rlang::check_installed("fda", "to smooth a history.", call = call)
  if (is.null(basis)) {
    # The penalty's scale is chosen later, and fda's tolerances assume times of moderate size.
    times <- (times - min(times)) / diff(range(times))
    size <- call_core("spline_count", length(times), .call = call)
    basis <- fda::create.bspline.basis(c(0, 1), size)
  } else if (!inherits(basis, "basisfd") || is.unsorted(append(basis$rangeval, range(times), 1))) {
    abort_input("`basis` must be an fda basis whose range covers `times`.", call = call)
  }
  list(basis = fda::eval.basis(times, basis), penalty = as.matrix(fda::eval.penalty(basis, 2)))
}
