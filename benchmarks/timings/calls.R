# Print each call's name and seconds, as calls.py makes them: Rscript calls.R PACKAGE FILE DESIGN
arguments <- commandArgs(trailingOnly = TRUE)
pkgload::load_all(arguments[[1]], export_all = FALSE, helpers = FALSE, quiet = TRUE)
data <- read.csv(arguments[[2]])
design <- arguments[[3]]
rows <- nrow(data)

timed <- function(name, call) {
  start <- Sys.time()
  tryCatch(
    {
      force(call)
      cat(name, difftime(Sys.time(), start, units = "secs"), "\n")
      invisible(call)
    },
    mtcnnlstm_input_error = function(error) invisible()
  )
}

fitted <- function(data, ...) {
  formula <- score + counts(visits) + Surv(time, event) ~
    age + bmi + income + lab1 + lab2 + lab3 + sex + smoking + region + code
  if (design == "history") {
    data$pressure <- as.matrix(data[startsWith(names(data), "pressure")])
    formula[[3]] <- call("+", formula[[3]], quote(trajectory(pressure)))
  }
  if (design == "imputations") {
    data <- lapply(data[paste0("bmi", 1:3)], function(filled) replace(data, "bmi", list(filled)))
  }
  treatment <- switch(design,
    "three arms" = arms("arm", reference = "none"),
    dose = dose("dose"),
    "z"
  )
  fit_mtcnnlstm(
    formula, data, treatment,
    instrument = if (design == "instrument") "offer", cluster = "clinic", horizon = 1.5, seed = 1,
    ...
  )
}

invisible(fitted(head(data, 500), control = mtcnnlstm_control(steps = 1)))
fit <- timed("fit_mtcnnlstm", fitted(data))
data$pressure <- as.matrix(data[startsWith(names(data), "pressure")])
for (name in c("cate", "predict", "cate_interval")) timed(name, match.fun(name)(fit, data))
plain <- c(
  "ate", "arm_means", "survival_curves", "vcov", "joint_test", "summary", "glance", "metrics",
  "augment", "cate_summary", "shap_values", "best_linear_projection", "calibration_test", "rate",
  "toc", "checks", "balance", "overlap", "propensities", "censoring_support", "compare_fit",
  "rootogram", "confounding_sensitivity", "misclassification_sensitivity", "covariate_support",
  "cate_groups", "cate_groups_profile", "row_scores", "cate_groups_test", "table_one",
  "effect_table", "numbers_at_risk", "e_values", "dose_response", "compliers", "complier_profile",
  "intention_to_treat", "history_curves", "history_importance", "predictor"
)
for (name in plain) timed(name, match.fun(name)(fit))
for (name in c("group_test", "group_differences", "subgroup_effects")) {
  timed(name, match.fun(name)(fit, "smoking"))
}
for (name in c("learn_policy", "policy_budget", "policy_tradeoff")) {
  timed(name, match.fun(name)(fit, c(visits = -1, time = 1)))
}
timed("policy_value", policy_value(fit, 1 * (data$age > 60), c(time = 1)))
path <- tempfile()
timed("plot", ggplot2::ggsave(path, autoplot(fit), device = "png", width = 7, height = 3))
timed("write_report", write_report(fit, tempfile(fileext = ".html")))
timed("save", save_mtcnnlstm(fit, path))
timed("load", ate(load_mtcnnlstm(path)))
if (design != "two arms") quit()

study <- simulate_copula_paper(rows, seed = 7)
formula <- y1 + counts(y2) + Surv(y3, event) ~ x1 + x2 + x3 + x4 + x5 + x6
single <- function(...) fit_published(formula, study$data, "z", model = "copula", seed = 1, ...)
invisible(single(control = mtcnnlstm_control(epochs = 1)))
timed("fit_published", single())
explained <- shap_values(fit, rows = 10)
timed("shap_importance", shap_importance(explained))
timed("summarize_effects", summarize_effects(study$cate))
timed("simulate_copula_paper", simulate_copula_paper(rows))
values <- study$data[paste0("x", 1:6)]
timed("spline_smoother", predict(spline_smoother(values), values))
timed("empirical_copula", predict(empirical_copula(values), values))
records <- data.frame(id = rep(seq_len(rows), each = 8), time = 0:7, value = rnorm(8 * rows))
people <- cbind(study$data, id = seq_len(rows))
timed("add_history", add_history(people, records, "id", "time", "value"))
compas <- file.path(Sys.getenv("MTCNNLSTM_DATA"), "compas-scores.csv")
if (file.exists(compas)) timed("load_compas", load_compas(compas))
if (rows > 20000) quit()

timed(
  "compare_estimators",
  compare_estimators(formula, study$data, "z", horizon = 1.5, methods = "ipw")
)
timed("perturbation_analysis", perturbation_analysis(study, methods = "ipw"))
runs <- timed("run_study", run_study(n = rows, draws = 3, methods = "ipw", summarize = FALSE))
timed("summarize_study", summarize_study(runs))
