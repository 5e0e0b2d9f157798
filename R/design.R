# From a formula and a data frame to what the core takes. The result holds
#
#   frame       the table for the core
#   outcomes    the core's outcome objects
#   covariates  the core's list of covariates
#   formula     its text
#   expanded    the same with `.` written out
#   terms       what new_frame() needs to build the same table from new rows
#   labels      words for columns
#   frame_of    a function that builds the table from another imputation of the data
#
# `roles` names the columns of further roles, as in list(weights = "w", cluster = NULL).
build_design <- function(formula, data, treatment, horizon = NULL, roles = list(),
                         check = check_roles, origin = NULL, labels = NULL, units = NULL,
                         call = caller_env()) {
  force(call)
  if (missing(formula) || !rlang::is_formula(formula, lhs = TRUE)) {
    abort_input(
      "`formula` must have outcomes on its left and covariates on its right.",
      "For example, `cost + counts(visits) + Surv(time, died) ~ age + sex`.", call
    )
  }
  check_data(data, call = call)
  if (inherits(quietly(treatment), "mtcnnlstm_treatment")) {
    remedy <- "See `fit_mtcnnlstm()`."
    abort_input("This takes the name of a treatment with two values.", remedy, call)
  }
  check_string(treatment, "treatment", "the name of a column", call)
  roles <- tryCatch(Filter(Negate(is.null), roles), error = function(error) {
    abort_input("Columns must be named in quotes.", conditionMessage(error), call)
  })
  # The core checks the propensity, which may have a number or a column for each arm.
  chances <- Filter(is.character, as.list(roles$propensity))
  roles$propensity <- NULL
  for (role in names(roles)) {
    check_string(roles[[role]], role, "the name of a column", call)
  }
  instrument <- roles$instrument
  roles <- c(treatment, unlist(c(roles, chances), use.names = FALSE))
  check_columns(data, roles, call)
  env <- environment(formula) %||% globalenv()

  outcomes <- read_outcomes(formula[[2]], data, env, list(horizon = horizon, origin = origin), call)
  responses <- do.call(c, lapply(outcomes, `[[`, "terms"))
  exposures <- do.call(c, lapply(outcomes, `[[`, "exposure"))
  others <- setdiff(names(data), c(roles, term_field(c(responses, exposures), "sources")))
  covariates <- read_covariates(formula[[3]], data, others, env, call)
  check(treatment, responses, covariates$terms, call)
  if (any(instrument %in% term_field(c(responses, covariates$terms), "sources"))) {
    problem <- sprintf("Column '%s' is both the instrument and in the formula.", instrument)
    abort_input(problem, "Take it out of the formula.", call)
  }

  roles <- c(covariates$index, lapply(roles, column_term))
  terms <- distinct_terms(c(exposures, covariates$terms, roles))
  coded <- intersect(c(treatment, instrument, term_field(responses, "name")), names(data))
  frame_of <- function(table) {
    curves <- setdiff(names(covariates$data), names(data))
    for (name in curves) table[[name]] <- covariates$data[[name]]
    read <- distinct_terms(c(responses, terms))
    check_columns(table, term_field(read, "sources"), call)
    structure(terms_frame(read, table, call), value_labels = value_labels(as.list(data)[coded]))
  }
  labels <- column_labels(data, covariates$terms, labels, call)
  list(
    frame = frame_of(covariates$data),
    outcomes = worded_outcomes(outcomes, labels, units, call),
    covariates = covariates$objects,
    formula = formula_text(formula),
    expanded = expanded_formula(formula, covariates$expressions),
    terms = terms, labels = labels, frame_of = frame_of, environment = env
  )
}

term_field <- function(terms, field) {
  as.character(unlist(lapply(terms, `[[`, field)))
}

distinct_terms <- function(terms) {
  # A column called `log(x)` and the call log(x) are different terms, which then clash by name.
  keys <- vapply(terms, function(term) paste(is.name(term$expr), term$name), "")
  terms[!duplicated(keys)]
}

# The core sees log(cost) and cost as unrelated columns, so only R can find these.
check_roles <- function(treatment, responses, covariates, call) {
  refuse <- function(columns, first, second, remedy) {
    if (length(columns) > 0) {
      problem <- sprintf("Column '%s' is used in both %s and %s.", columns[[1]], first, second)
      abort_input(problem, remedy, call)
    }
  }
  left <- term_field(responses, "sources")
  right <- term_field(covariates, "sources")
  drop <- "Take it out of the formula: `treatment` is enough, and its interactions are learned."
  refuse(intersect(treatment, right), "the treatment", "a covariate", drop)
  refuse(intersect(treatment, left), "the treatment", "an outcome", "Give it one role.")
  refuse(
    intersect(left, right), "an outcome", "a covariate",
    "Give it one role. To adjust a change for its baseline, first compute the change as a column."
  )
}

# The operands of a + b + c. It loops, since a formula may have thousands.
split_sum <- function(expr) {
  operands <- list()
  while (rlang::is_call(expr, "+", n = 2)) {
    operands <- c(list(expr[[3]]), operands)
    expr <- expr[[2]]
  }
  c(list(expr), operands)
}

# The table for the core from new rows, or NULL if there are none. The treatment and exposures are
# passed on if they are there, and the core asks for them when it needs them.
new_frame <- function(fit, newdata, training = FALSE, call = caller_env()) {
  check_fit(fit, call)
  if (is.null(newdata)) {
    return(NULL)
  }
  check_data(newdata, "newdata", call)
  terms <- lapply(fit$design$terms, function(term) {
    needed <- any(term$columns %in% fit$design$covariates)
    if (needed || any(term$columns %in% fit$design$optional)) {
      usable_terms(term, newdata, needed, training, call)
    }
  })
  frame <- terms_frame(do.call(c, terms), newdata, call)
  check_columns(frame, fit$design$covariates, call)
  frame
}

usable_terms <- function(term, data, needed, training, call) {
  computable <- !is.null(term$expr) && (term$rowwise || training)
  if (computable && all(term$sources %in% names(data))) {
    check_columns(data, term$sources, call)
    list(term)
  } else if (all(term$columns %in% names(data))) {
    check_columns(data, term$columns, call)
    lapply(term$columns, column_term)
  } else if (needed && computable) {
    check_columns(data, term$sources, call)
  } else if (needed) {
    reason <- if (term$rowwise) "a saved fit does not run such code" else "it depends on other rows"
    abort_input(
      sprintf("The term '%s' cannot be computed for new rows: %s.", term$name, reason),
      sprintf("Compute it as for the training rows, and add it as %s.", quoted(term$columns)), call
    )
  }
}
