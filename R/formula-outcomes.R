# The left side of a formula. Its markers are read, never called, so they need not be attached.
# Each outcome becomes its `terms`, any `exposure` term, and the core's `object`.

outcome_markers <- list(
  continuous = function(y) NULL,
  binary = function(y, event) NULL,
  counts = function(y, family, exposure) NULL,
  Surv = function(time, time2, event, type) NULL,
  recurrent = function(start, stop, event, id, terminal) NULL
)

# `span` has any `horizon` and `origin`.
read_outcomes <- function(lhs, data, env, span, call) {
  outcomes <- lapply(split_sum(lhs), read_outcome, data, env, call)
  timed <- vapply(outcomes, function(each) each$object$name %in% c("Survival", "Recurrent"), NA)
  times <- lapply(outcomes[timed], function(outcome) outcome$terms[[1]])
  for (end in names(span)) {
    outcomes[timed] <- Map(function(outcome, value) {
      outcome$object$arguments[[end]] <- value
      outcome
    }, outcomes[timed], match_times(span[[end]], end, times, call))
  }
  outcomes
}

read_outcome <- function(expr, data, env, call) {
  term <- function(expr) outcome_term(expr, data, env, call)
  if (is_surv_column(expr, data)) {
    return(surv_column_outcome(as.character(expr), data, call))
  }
  if (!rlang::is_call(expr, names(outcome_markers))) {
    check_unambiguous(expr, call)
    y <- term(expr)
    type <- if (is_binary(suppressWarnings(term_value(y, data, call)))) "Binary" else "Continuous"
    return(list(terms = list(y), object = core_object(type, y$name)))
  }
  marker <- rlang::call_name(expr)
  given <- marker_arguments(expr, marker, call)
  setting <- function(name) {
    tryCatch(eval(given[[name]], env), error = function(error) {
      problem <- sprintf("`%s` in '%s' must be a value, in quotes if text.", name, deparse1(expr))
      abort_input(problem, conditionMessage(error), call)
    })
  }
  if (marker == "Surv") {
    return(censored_outcome(given, setting("type"), term, data, call))
  }
  if (marker == "recurrent") {
    return(recurrent_outcome(given, term, call))
  }
  y <- term(given[["y"]])
  exposure <- if (!is.null(given[["exposure"]])) term(given[["exposure"]])
  object <- switch(marker,
    continuous = core_object("Continuous", y$name),
    binary = core_object("Binary", y$name, event = labelled_code(data[[y$name]], setting("event"))),
    counts = core_object("Count", y$name, family = setting("family"), exposure = exposure$name)
  )
  list(terms = list(y), exposure = if (!is.null(exposure)) list(exposure), object = object)
}

marker_arguments <- function(expr, marker, call) {
  signature <- outcome_markers[[marker]]
  known <- names(formals(signature))
  given <- as.list(quietly(match.call(signature, expr)))[-1]
  if (is.null(given[[known[[1]]]])) {
    abort_input(
      sprintf("The outcome '%s' could not be read.", deparse1(expr)),
      sprintf("The arguments of %s() are %s.", marker, quoted(setdiff(known, "time2"))), call
    )
  }
  given
}

outcome_term <- function(expr, data, env, call) {
  term <- learn_term(if (rlang::is_string(expr)) as.name(expr) else expr, data, env, call)
  if (length(term$columns) != 1) {
    abort_input(
      sprintf("The outcome '%s' has several columns.", term$name),
      "Join outcomes with `+`, as in `cost + counts(visits) ~ age`.", call
    )
  }
  # As in survival::Surv(), a duration is in its own units, and so are the horizon and the effect.
  value <- suppressWarnings(term_value(term, data, call))
  term$units <- if (inherits(value, "difftime")) units(value)
  term
}

check_unambiguous <- function(expr, call) {
  if (rlang::is_call(expr, c("(", "-")) && rlang::is_call(expr[[2]], "+", n = 2)) {
    abort_input(
      sprintf("'%s' could be one outcome or several.", deparse1(expr)),
      "Wrap arithmetic in `I()`, and join outcomes with a bare `+`.", call
    )
  }
}

is_binary <- function(values) {
  seen <- unique(as.vector(values[!is.na(values)]))
  if (!is.character(seen)) {
    return(all(seen %in% 0:1))
  }
  seen <- setdiff(tolower(trimws(composed(seen))), "")
  length(seen) <= 2 || all(seen %in% c("yes", "no", "true", "false", "1", "0"))
}

# One value of the `argument`, or NULL, for each of the terms `times`.
match_times <- function(given, argument, times, call) {
  outcomes <- term_field(times, "name")
  if (!is.null(given) && length(times) == 0) {
    problem <- sprintf("`%s` applies only to a `Surv()` outcome, and there is none.", argument)
    abort_input(problem, call = call)
  }
  named <- !is.null(names(given))
  valid <- all(names(given) %in% outcomes) && !anyDuplicated(names(given))
  if (!valid || (!named && length(given) > 1)) {
    abort_input(
      sprintf("`%s` must be one number, or numbers named after censored outcomes.", argument),
      sprintf("Those are %s.", quoted(outcomes)), call
    )
  }
  lapply(times, function(time) {
    value <- if (!named) given else if (time$name %in% names(given)) given[[time$name]]
    if (!inherits(value, "difftime")) {
      return(value)
    }
    if (is.null(time$units)) {
      problem <- sprintf("`%s` has units, but '%s' has none.", argument, time$name)
      abort_input(problem, "Give it as a plain number.", call)
    }
    as.double(value, units = time$units)
  })
}
