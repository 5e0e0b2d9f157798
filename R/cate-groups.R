#' Average effects by predicted effect
#'
#' `cate_groups()` sorts the rows into groups of equal size, and estimates the average effect in
#' each. Rows are ranked within their fold, by models that never saw it, so the groups differ only
#' if the predictions carry information. Group 1 has the lowest effects: for an outcome that is a
#' harm, those are the greatest benefits.
#'
#' `cate_groups_test()` compares the top group with the bottom one. `cate_groups_profile()` gives
#' each group's `mean` of every covariate, and its distance from the whole study's in standard
#' deviations. Groups differ in their covariates even where the true effects do not, so read the
#' test first.
#'
#' @inheritParams ate
#' @param groups How many groups.
#' @param ... Must be empty.
#' @return A data frame. That of `cate_groups()` has a row per outcome and `group`, with the
#'   estimate, its interval, the mean `predicted` effect and the number of `rows`; `autoplot()`
#'   draws it.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' autoplot(cate_groups(fit, 3))
#' cate_groups_test(fit, 3)
#' cate_groups_profile(fit, 3)
#' @export
cate_groups <- function(fit, groups = 5, ..., estimand = NULL, horizon = NULL, outcomes = NULL,
                        level = 0.95) {
  check_no_dots(...)
  table <- call_fit(
    fit, "cate_groups", groups,
    estimand = estimand, horizon = horizon, outcomes = outcomes, level = level
  )
  as_result(table, "groups")
}

#' @rdname cate_groups
#' @export
cate_groups_test <- function(fit, groups = 5, ..., estimand = NULL, horizon = NULL,
                             outcomes = NULL, level = 0.95) {
  check_no_dots(...)
  call_fit(
    fit, "cate_groups_test", groups,
    estimand = estimand, horizon = horizon, outcomes = outcomes, level = level
  )
}

#' @rdname cate_groups
#' @export
cate_groups_profile <- function(fit, groups = 5, ..., estimand = NULL, horizon = NULL,
                                outcomes = NULL) {
  check_no_dots(...)
  call_fit(
    fit, "cate_groups_profile", groups,
    estimand = estimand, horizon = horizon, outcomes = outcomes
  )
}

#' The rows' doubly robust scores
#'
#' Each row's cross-fitted score, whose mean given the covariates is its effect, for use in other
#' tools. Its weighted mean is close to [ate()], and not equal to it. Compare it with `predicted`
#' only within a `fold`.
#'
#' @inheritParams ate
#' @param ... Must be empty.
#' @param split Which split into folds, if [glance()][summary.mtcnnlstm] shows several `repeats`.
#' @return A data frame with a row per outcome and `row`: `score`, which is `score.treated` less
#'   `score.control`; the held-out `predicted` effect and the clipped `propensity`; the sampling
#'   `weight`, of mean 1; the `fold`; and any `cluster`, as a number.
#' @examplesIf rlang::is_installed("survival")
#' fit <- fit_mtcnnlstm(Surv(time, status) ~ age + nodes,
#'   data = subset(survival::colon, etype == 2 & rx != "Lev"), treatment = "rx", seed = 1
#' )
#' head(row_scores(fit))
#' @export
row_scores <- function(fit, ..., estimand = NULL, horizon = NULL, outcomes = NULL, split = 1) {
  check_no_dots(...)
  call_fit(
    fit, "row_scores",
    estimand = estimand, horizon = horizon, outcomes = outcomes, split = split
  )
}
