# Print each call's name and seconds, as calls.py makes them: Rscript calls.R PACKAGE ROWS...
arguments <- commandArgs(trailingOnly = TRUE)
pkgload::load_all(arguments[[1]], export_all = FALSE, helpers = FALSE, quiet = TRUE)

plain <- c(
  "ate", "arm_means", "survival_curves", "vcov", "joint_test", "summary", "glance", "metrics",
  "augment", "cate_summary", "shap_values", "best_linear_projection", "calibration_test", "rate",
  "toc", "checks", "balance", "overlap", "propensities", "censoring_support", "compare_fit",
  "rootogram", "confounding_sensitivity", "misclassification_sensitivity", "covariate_support",
  "cate_groups", "cate_groups_profile", "row_scores", "cate_groups_test", "table_one",
  "effect_table", "numbers_at_risk", "e_values"
)
baselines <- c("ipw", "regression")
formula <- y1 + counts(y2) + Surv(y3, event) ~ x1 + x2 + x3 + x4 + x5 + x6

for (rows in as.integer(arguments[-1])) {
  timed <- function(name, call) {
    start <- Sys.time()
    force(call)
    cat(name, rows, difftime(Sys.time(), start, units = "secs"), "\n")
    invisible(call)
  }
  study <- simulate_copula_paper(rows, seed = 7)
  data <- transform(study$data, high = study$data$x2 > 0, id = seq_len(rows))
  fit_mtcnnlstm(formula, data, "z", horizon = 1.5, control = mtcnnlstm_control(steps = 1))
  fit_published(formula, data, "z", model = "copula", control = mtcnnlstm_control(epochs = 1))
  fit <- timed("fit_mtcnnlstm", fit_mtcnnlstm(formula, data, "z", horizon = 1.5, seed = 1))
  timed("fit_published", fit_published(formula, data, "z", model = "copula", seed = 1))
  for (name in c("cate", "predict", "cate_interval")) timed(name, match.fun(name)(fit, data))
  for (name in plain) timed(name, match.fun(name)(fit))
  for (name in c("group_test", "group_differences", "subgroup_effects")) {
    timed(name, match.fun(name)(fit, "high"))
  }
  for (name in c("learn_policy", "policy_budget", "policy_tradeoff")) {
    timed(name, match.fun(name)(fit, c(y2 = 1, y3 = 1)))
  }
  timed("policy_value", policy_value(fit, 1 * data$high, c(y2 = 1)))
  path <- tempfile()
  timed("plot", ggplot2::ggsave(path, autoplot(fit), device = "png", width = 7, height = 3))
  timed("write_report", write_report(fit, tempfile(fileext = ".html")))
  timed("save", save_mtcnnlstm(fit, path))
  timed("load", load_mtcnnlstm(path))
  explained <- shap_values(fit, rows = 10)
  timed("shap_importance", shap_importance(explained))
  timed("summarize_effects", summarize_effects(study$cate))
  timed("simulate_copula_paper", simulate_copula_paper(rows))
  timed(
    "compare_estimators",
    compare_estimators(formula, data, "z", horizon = 1.5, methods = baselines)
  )
  timed("perturbation_analysis", perturbation_analysis(study, methods = baselines))
  runs <- timed("run_study", run_study(n = rows, draws = 3, methods = baselines, summarize = FALSE))
  timed("summarize_study", summarize_study(runs))
  values <- data[paste0("x", 1:6)]
  timed("spline_smoother", predict(spline_smoother(values), values))
  timed("empirical_copula", predict(empirical_copula(values), values))
  records <- data.frame(id = rep(seq_len(rows), each = 8), time = 0:7, value = rnorm(8 * rows))
  wide <- timed("add_history", add_history(data, records, "id", "time", "value"))
  fit <- fit_mtcnnlstm(
    y1 ~ x1 + trajectory(value), wide, "z",
    control = mtcnnlstm_control(steps = 50)
  )
  for (name in c("history_curves", "history_importance")) timed(name, match.fun(name)(fit))
  compas <- file.path(Sys.getenv("MTCNNLSTM_DATA"), "compas-scores.csv")
  if (file.exists(compas)) timed("load_compas", load_compas(compas))
}
