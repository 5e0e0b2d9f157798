#' Describe a fit
#'
#' `print()` says what was compared and shows the effects. `summary()` adds the checks of the fit.
#' `glance()` describes it in one row, and `metrics()` measures how well each outcome is predicted
#' on held-out rows. In `glance()`, `tree.weight` is the mean weight of the effects that boosted
#' trees corrected or replaced, and `network.weight` that of the network against the GLM.
#' `monte.carlo.error` is the largest standard deviation over seeds of an effect on all or on the
#' treated, in its standard errors.
#'
#' @param object,x,fit A result of [fit_mtcnnlstm()].
#' @param ... Must be empty, except in `print()`, `glance()` and `nobs()`, which ignore it.
#' @param digits Significant digits to print.
#' @return `glance()` and `metrics()` give data frames, and `nobs()` the number of rows. `summary()`
#'   gives a list of texts and data frames, named by their titles.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' summary(fit)
#' glance(fit)
#' metrics(fit)
#' nobs(fit)
#' @export
summary.mtcnnlstm <- function(object, ...) {
  check_no_dots(...)
  users <- c(object$outcomes, term_field(object$design$terms, "columns"))
  sections <- call_core("summary_sections", object, .keep = users)
  bodies <- lapply(sections, `[[`, "body")
  structure(bodies, names = vapply(sections, `[[`, "", "title"), class = "summary.mtcnnlstm")
}

#' @export
print.summary.mtcnnlstm <- function(x, digits = 3, ...) {
  for (i in seq_along(x)) {
    writeLines(c(if (i > 1) "", cli::style_bold(names(x)[[i]])))
    if (is.data.frame(x[[i]])) print_table(x[[i]], digits) else print_text(x[[i]])
  }
  invisible(x)
}

#' @rdname summary.mtcnnlstm
#' @export
print.mtcnnlstm <- function(x, digits = 3, ...) {
  print_text(c(kept_result(x, "description"), ""))
  # The description says so if the effects are old.
  print_table(suppressWarnings(kept_result(x, "effects"), "mtcnnlstm_warning"), digits)
  invisible(x)
}

#' @rdname summary.mtcnnlstm
#' @export
glance.mtcnnlstm <- function(x, ...) {
  kept_result(x, "overview")
}

#' @rdname summary.mtcnnlstm
#' @export
metrics <- function(fit, ...) {
  check_no_dots(...)
  call_fit(fit, "metrics")
}

#' @rdname summary.mtcnnlstm
#' @export
nobs.mtcnnlstm <- function(object, ...) {
  # Callers in stats pass `use.fallback`, so the dots are not checked.
  object$rows
}

print_text <- function(lines) {
  writeLines(as.character(lines))
}

# Outcomes have different scales, so each number is rounded by itself and not with its column.
print_table <- function(table, digits) {
  table <- table[setdiff(names(table), scope_columns)]
  for (j in which(vapply(table, rlang::is_bare_double, NA))) {
    formatter <- if (startsWith(names(table)[[j]], "p.")) format.pval else format
    table[[j]] <- vapply(table[[j]], formatter, "", digits = digits)
  }
  print.data.frame(table, row.names = FALSE)
}
