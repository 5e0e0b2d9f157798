#' Learn whom to treat
#'
#' `learn_policy()` finds the shallow tree with the greatest predicted mean utility. Print it, draw
#' it with `autoplot()`, judge it with [policy_value()], and save it with [save_mtcnnlstm()] or
#' [saveRDS()]. It holds no rows.
#'
#' `predict()` needs only the covariates that the rule names. A row gets `NA`, with a warning, if it
#' lacks a value that decides its treatment and that nobody in the study lacked.
#'
#' @param fit A result of [fit_mtcnnlstm()].
#' @param utility Named numbers: what one unit of each of some outcomes is worth, on the scale of
#'   [ate()]. More utility is better, so a harm has a negative weight.
#' @param ... Must be empty.
#' @param cost The cost of treating one person, in the utility's units; or a cost for each of some
#'   [arms()], named by their labels.
#' @param depth The most conditions on the way to a decision, up to 4.
#' @param budget The greatest share of the study that the rule may treat, by any arm but the
#'   reference.
#' @param covariates Names of the fit's covariates that it may use. By default all, except
#'   histories.
#' @param object A result of `learn_policy()`.
#' @param newdata A data frame.
#' @return `learn_policy()` gives an object of class `mtcnnlstm_rule`, and `predict()` a vector in
#'   the treatment column's own labels: text, for a factor.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' rule <- learn_policy(fit, c(time = 1), budget = 0.5)
#' rule
#' autoplot(rule)
#' predict(rule, data.frame(age = c(45, 70), nodes = c(1, 8)))
#' @export
learn_policy <- function(fit, utility, ..., cost = 0, depth = 2, budget = NULL, covariates = NULL) {
  check_no_dots(...)
  core <- call_fit(
    fit, "learn_policy", named_utility(utility),
    cost = by_arm(cost), depth = depth, budget = budget, covariates = covariates
  )
  new_fit(core, fit$design)
}

#' @rdname learn_policy
#' @export
predict.mtcnnlstm_rule <- function(object, newdata, ...) {
  check_no_dots(...)
  check_data(newdata, "newdata")
  call_fit(object, "predict", new_frame(object, newdata), .keep = TRUE)[[1]]
}

#' @export
print.mtcnnlstm_rule <- function(x, ...) {
  print_text(x$description)
  invisible(x)
}

#' The value of a treatment rule
#'
#' The mean utility were everybody treated as a rule says, and its gain over treating everybody,
#' over treating nobody, and over the treatment that people had.
#'
#' For a result of [learn_policy()], the tree is chosen again without each fold, and each row is
#' judged under the tree that never saw it. A rule that you bring as `labels` must rest only on the
#' fit's covariates, and must not have been chosen with these outcomes.
#'
#' @inheritParams learn_policy
#' @param x A result of [learn_policy()], or of [fit_mtcnnlstm()] with `labels`.
#' @param labels For each row of the fit, in order, the treatment that the rule gives, in the
#'   treatment column's own labels. With multiple imputation, it may be a list with one for each.
#' @param level The confidence level.
#' @return A data frame with the terms `"value"`, `"over_all"`, `"over_none"` and `"over_observed"`,
#'   and the rule's `share.treated`. A gain of exactly zero means that the two rules are the same.
#'   With [arms()], `"over_none"` is against giving everybody the reference, and each other `arm`
#'   has an `"over_all"`.
#' @examplesIf rlang::is_installed("survival")
#' deaths <- subset(survival::colon, etype == 2 & rx != "Lev")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes, deaths, treatment = "rx", seed = 1)
#' policy_value(learn_policy(fit, c(time = 1), cost = 60))
#' policy_value(fit, ifelse(deaths$age < 70, "Lev+5FU", "Obs"), utility = c(time = 1), cost = 60)
#' @export
policy_value <- function(x, ...) {
  UseMethod("policy_value")
}

#' @rdname policy_value
#' @export
policy_value.mtcnnlstm_rule <- function(x, ..., level = 0.95) {
  check_no_dots(...)
  call_fit(x, "value", level = level)
}

#' @rdname policy_value
#' @export
policy_value.default <- function(x, labels, utility, ..., cost = 0, level = 0.95) {
  check_no_dots(...)
  labels <- if (missing(labels)) list() else if (is.list(labels)) labels else list(labels)
  if (length(unique(lengths(labels))) != 1 || !all(vapply(labels, rlang::is_atomic, NA))) {
    abort_input(
      "`labels` must be a vector with a treatment for each row of the fit.",
      "For a result of `learn_policy()`, call `policy_value(rule)`."
    )
  }
  call_fit(
    x, "policy_value", list2DF(rlang::set_names(as.list(labels), seq_along(labels))),
    utility = named_utility(utility), cost = by_arm(cost), level = level
  )
}

#' Rules for each budget, and between two outcomes
#'
#' `policy_budget()` learns a rule for each budget, and estimates its gain in mean utility over
#' treating nobody; `at.random` is the gain from treating as many people chosen at random.
#' `policy_tradeoff()` learns rules that weigh two outcomes differently, and estimates how each
#' changes both from treating nobody. Every rule is judged as in [policy_value()], and the intervals
#' hold one at a time.
#'
#' @inheritParams learn_policy
#' @param utility As in [learn_policy()]. For `policy_tradeoff()`, two outcomes, each with 1 if more
#'   is better or -1 if it is worse.
#' @param budgets Shares of the study. By default 0.1, 0.2, ..., 1.
#' @param points The number of rules. The first heeds only the first outcome, and the last only the
#'   second. The column `weight` gives each rule's utility.
#' @param level The confidence level.
#' @return A data frame, which `autoplot()` draws.
#' @examples
#' study <- simulate_copula_paper(500, seed = 1)
#' fit <- fit_mtcnnlstm(y1 + counts(y2) ~ x1 + x2 + x3, study$data, treatment = "z", seed = 1)
#' autoplot(policy_budget(fit, c(y2 = 1), budgets = c(0.25, 0.5, 1)))
#' autoplot(policy_tradeoff(fit, c(y1 = 1, y2 = -1), points = 4))
#' @export
policy_budget <- function(fit, utility, ..., cost = 0, budgets = NULL, depth = 2,
                          covariates = NULL, level = 0.95) {
  check_no_dots(...)
  table <- call_fit(
    fit, "policy_budget", named_utility(utility),
    cost = by_arm(cost), budgets = budgets, depth = depth, covariates = covariates, level = level
  )
  as_result(table, "budget")
}

#' @rdname policy_budget
#' @export
policy_tradeoff <- function(fit, utility, ..., budget = NULL, points = 7, depth = 2,
                            covariates = NULL, level = 0.95) {
  check_no_dots(...)
  table <- call_fit(
    fit, "policy_tradeoff", named_utility(utility),
    budget = budget, points = points, depth = depth, covariates = covariates, level = level
  )
  as_result(table, "tradeoff")
}

named_utility <- function(utility, call = caller_env()) {
  if (missing(utility) || !rlang::is_named(utility) || anyDuplicated(names(utility)) > 0) {
    abort_input(
      "`utility` must give a number for some outcomes, each named once.",
      "For example, `c(time = 1, cost = -0.01)`: a harm has a negative weight.", call
    )
  }
  as.list(utility)
}
