# The right side of a formula. The network learns interactions, so only the variables matter.

# `others` are the columns that `.` stands for.
covariate_expressions <- function(rhs, data, others, call) {
  found <- variables_of(rhs, data, others, call)
  if (length(found) == 0) {
    abort_input("The formula has no covariates.", "Name at least one on its right side.", call)
  }
  found
}

variables_of <- function(expr, data, others, call) {
  within <- function(operands) {
    unique(do.call(c, lapply(operands, variables_of, data, others, call)))
  }
  if (identical(expr, quote(.))) {
    if (!all(nzchar(others) & !is.na(others))) {
      abort_input("A column of the data has no name.", "Name it, or remove it.", call)
    }
    lapply(others, as.name)
  } else if (is.numeric(expr) || (rlang::is_call(expr, "-", n = 1) && is.numeric(expr[[2]]))) {
    list()
  } else if (rlang::is_call(expr, "+", n = 2)) {
    within(split_sum(expr))
  } else if (rlang::is_call(expr, c("(", "^"))) {
    within(list(expr[[2]]))
  } else if (rlang::is_call(expr, c("+", "*", ":", "/", "%in%"))) {
    within(as.list(expr)[-1])
  } else if (rlang::is_call(expr, "-", n = 2)) {
    removed <- within(main_effects(expr[[3]]))
    # A mistyped name would leave in the column that was meant to go.
    check_columns(data, vapply(Filter(is.name, removed), as.character, ""), call)
    Filter(function(item) !any(vapply(removed, identical, NA, item)), within(list(expr[[2]])))
  } else {
    check_covariate(expr, call)
    list(expr)
  }
}

main_effects <- function(expr) {
  if (rlang::is_call(expr, c("(", "+"))) {
    do.call(c, lapply(as.list(expr)[-1], main_effects))
  } else if (!rlang::is_call(expr, c(":", "%in%"))) {
    list(expr)
  }
}

# These mean something in other packages' formulas, and would here be computed as plain numbers.
foreign_terms <- c(
  offset = "Give a count's time at risk as `counts(y, exposure = )`.",
  cluster = "Name the column in the `cluster` argument.",
  strata = "Make it a covariate, as a factor.",
  "|" = "Name groups in the `cluster` argument, or wrap a logical 'or' in `I()`.",
  "-" = "Put what is to be left out last, as in `. - id`."
)

check_covariate <- function(expr, call) {
  problem <- sprintf("The term '%s' is not supported as a covariate.", deparse1(expr))
  if (rlang::is_call(expr, names(foreign_terms))) {
    abort_input(problem, foreign_terms[[rlang::call_name(expr)]], call)
  }
  if (!is.language(expr)) {
    abort_input(problem, "Write a column's name bare, or in backticks.", call)
  }
}
