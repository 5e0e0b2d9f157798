#' The effects, as broom and `glm()` give them
#'
#' These methods let `modelsummary::modelsummary()` and `mice::pool()` take a fit. A `term` is an
#' outcome, followed by any horizon, group and arms.
#'
#' @param x,object A result of [fit_mtcnnlstm()].
#' @param conf.int Whether to include the interval.
#' @param conf.level,level The confidence level.
#' @param exponentiate Must be false, since no effect is on a log scale. Ask for
#'   `contrast = "ratio"`.
#' @param complete Ignored, since every effect has an estimate.
#' @param parm Names or positions of effects, as `coef()` has them. By default, all.
#' @param ... For `tidy()`, any options of [ate()]. Other packages' arguments are ignored, unless
#'   one is close to an option's name.
#' @return `tidy()` gives the table of [ate()] with a `term` and its t `statistic`. `coef()` gives a
#'   named vector, and `confint()` a matrix.
#' @examples
#' fit <- fit_mtcnnlstm(len ~ dose, ToothGrowth, "supp", seed = 1)
#' tidy(fit, conf.level = 0.9)
#' coef(fit)
#' confint(fit)
#' @export
tidy.mtcnnlstm <- function(x, conf.int = TRUE, conf.level = 0.95, # nolint: object_name_linter.
                           exponentiate = FALSE, ...) {
  if (!isFALSE(exponentiate)) {
    abort_input("The effects are not on a log scale.", "Ask for `contrast = \"ratio\"`.")
  }
  options <- own_options(list(...), setdiff(names(formals(ate)), c("fit", "...", "level")))
  effects <- rlang::inject(ate(x, !!!options, level = conf.level))
  ratio <- (effects[["contrast"]] %||% "") == "ratio"
  effects$statistic <- effects$estimate / effects$std.error
  effects$statistic[ratio] <- effects$statistic[ratio] * log(effects$estimate[ratio])
  effects$term <- effect_names(effects, options$by)
  others <- setdiff(names(effects), c("term", "statistic", if (!conf.int) interval_columns))
  effects[append(c("term", others), "statistic", match("std.error", others) + 1)]
}

interval_columns <- c("conf.low", "conf.high")

# A slip such as `tagret =` must not pass for another package's argument.
own_options <- function(options, known, call = caller_env()) {
  given <- rlang::names2(options)
  distance <- utils::adist(given, c(known, "level"), ignore.case = TRUE)
  ours <- !nzchar(given) | rowSums(distance <= pmin(2, nchar(given) %/% 3)) > 0
  check_options(options[ours], known, call)
  options[ours]
}

#' @rdname tidy.mtcnnlstm
#' @export
coef.mtcnnlstm <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  effects <- kept_result(object, "effects")
  stats::setNames(effects$estimate, effect_names(effects))
}

# As vcov() has them.
effect_names <- function(effects, by = NULL) {
  names <- effects$outcome
  horizon <- effects[["horizon"]] %||% NA
  if (anyDuplicated(unique(data.frame(names, horizon))$names) > 0) {
    names <- ifelse(is.na(horizon), names, sprintf("%s at %g", names, horizon))
  }
  if (!is.null(by)) names <- paste0(names, ": ", group_names(effects[[by]]))
  if (has_pairs(effects)) sprintf("%s: %s - %s", names, effects$arm, effects$reference) else names
}

#' @rdname tidy.mtcnnlstm
#' @export
confint.mtcnnlstm <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  effects <- average_effects(object, level)
  limits <- cbind(effects$conf.low, effects$conf.high)
  tails <- format(50 * (1 + c(-level, level)), trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(effect_names(effects), paste(tails, "%"))
  if (missing(parm)) {
    return(limits)
  }
  if (!all(parm %in% if (is.numeric(parm)) seq_len(nrow(limits)) else rownames(limits))) {
    abort_input(sprintf("`parm` must pick among the outcomes %s.", quoted(rownames(limits))))
  }
  limits[if (is.numeric(parm)) parm else as.character(parm), , drop = FALSE]
}

# modelsummary prints every column of glance() in full, and these are not for a paper's table.
#' @exportS3Method modelsummary::glance_custom
glance_custom.mtcnnlstm <- function(x, ...) { # nolint: object_name_linter.
  overview <- as.data.frame(glance(x))
  hidden <- !grepl("^(nobs|n[.](treated|control|arms)|imputations)$", names(overview))
  replace(overview, hidden, NA)
}
