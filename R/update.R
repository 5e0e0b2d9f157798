#' Refit with changes, as for a `glm()`
#'
#' `update()` fits the model again with another formula or other arguments. `formula()` gives the
#' formula, with any `.` written out. `df.residual()` gives the fewest degrees of freedom among the
#' average effects, which `mice::pool()` takes as those of the complete data.
#'
#' A saved fit keeps no environment, so its formula looks in the global one. A fit that came from
#' [load_mtcnnlstm()] has no call to update.
#'
#' @param x,object A result of [fit_mtcnnlstm()].
#' @param ... Ignored.
#' @return A formula, a call or a number.
#' @examples
#' fit <- fit_mtcnnlstm(len ~ ., ToothGrowth, "supp", seed = 1)
#' formula(fit)
#' update(fit, log(.) ~ .)
#' df.residual(fit)
#' @aliases update
#' @importFrom stats formula
#' @export
formula.mtcnnlstm <- function(x, ...) {
  # The text may come from a file, so it is parsed and never run.
  expr <- quietly(str2lang(x$design$expanded %||% x$design$formula))
  if (!rlang::is_call(expr, "~", n = 2)) {
    abort_input("This fit has no formula, since it was not made in R.")
  }
  rlang::new_formula(expr[[2]], expr[[3]], transient(x)$environment %||% globalenv())
}

#' @rdname formula.mtcnnlstm
#' @importFrom stats getCall
#' @export
getCall.mtcnnlstm <- function(x, ...) { # nolint: object_name_linter.
  transient(x)$call %||% x[["call"]]
}

#' @rdname formula.mtcnnlstm
#' @importFrom stats df.residual
#' @export
df.residual.mtcnnlstm <- function(object, ...) { # nolint: object_name_linter.
  kept_result(object, "overview")[["df.residual"]] %||% call_fit(object, "glance")$df.residual
}

# The whole call and the formula's environment may hold data, so neither reaches a file.
with_call <- function(fit, call, design) {
  held <- transient(fit)
  held$call <- call
  held$environment <- design$environment
  fit$call <- without_data(call)
  fit
}

# do.call() writes values into a call in place of their names.
without_data <- function(expr) {
  if (is.call(expr)) {
    as.call(lapply(as.list(expr), without_data))
  } else if (is.name(expr) || is.null(expr) || is.pairlist(expr)) {
    expr
  } else if (rlang::is_bare_atomic(expr) && length(expr) <= 12) {
    expr
  } else {
    as.name("(not saved)")
  }
}

formula_text <- function(formula) {
  paste(trimws(deparse(formula, width.cutoff = 500, backtick = TRUE)), collapse = " ")
}

expanded_formula <- function(formula, covariates) {
  if ("." %in% all.names(formula[[3]])) {
    right <- vapply(covariates, formula_text, "")
    right <- if (length(right) > 0) paste(right, collapse = " + ") else "1"
    paste(formula_text(formula[[2]]), "~", right)
  }
}

# As glm() does without `data`, which is how mice's with() calls it.
formula_data <- function(formula, treatment, others, call = caller_env()) {
  env <- if (!missing(formula) && rlang::is_formula(formula)) environment(formula)
  column <- if (!is.null(env)) get0(treatment, env)
  if (!is.atomic(column) || is.null(column) || "." %in% all.names(formula)) {
    abort_input("`data` must be a data frame, a list of imputed ones, or a `mids`.", call = call)
  }
  names <- unique(c(treatment, all.vars(formula), unlist(Filter(is.character, quietly(others)))))
  values <- mget(names, env, ifnotfound = list(NULL), inherits = TRUE)
  values <- Filter(function(each) is.atomic(each) && NROW(each) == length(column), values)
  structure(values, class = "data.frame", row.names = seq_along(column))
}
