# Fit riskRegression to one draw: Rscript peers.R FOLDER. It reads job.json and data.csv there.
folder <- commandArgs(trailingOnly = TRUE)[[1]]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
studies <- read.csv(file.path(folder, "data.csv"))
studies$z <- factor(studies$z)
for (package in c("survival", "prodlim", "riskRegression")) {
  suppressMessages(library(package, character.only = TRUE))
}

# Main-effects models of both causes, of the treatment and of censoring.
average_effects <- function(data) {
  # ate() evaluates the models' calls again, so they must hold their formulas.
  model <- function(fit, left, right, ...) {
    do.call(fit, list(reformulate(right, left), data = quote(studies), ...))
  }
  causes <- model("CSC", "Hist(time, status)", c("z", job$covariates))
  treatment <- model("glm", "z", job$covariates, family = "binomial")
  censoring <- model("coxph", "Surv(time, status == 0)", c("z", job$covariates), x = TRUE, y = TRUE)
  effects <- lapply(1:2, function(cause) {
    result <- riskRegression::ate(
      causes,
      treatment = treatment, censor = censoring, data = data, times = job$horizon, cause = cause,
      estimator = c("GFORMULA", "AIPTW"), se = job$errors, verbose = FALSE
    )$diffRisk
    result$estimate[match(c("GFORMULA", "AIPTW"), result$estimator)]
  })
  list(g_formula = vapply(effects, `[[`, 0, 1), doubly_robust = vapply(effects, `[[`, 0, 2))
}

# Cause-specific Cox models in which the treatment interacts with each covariate.
individual_effects <- function(data) {
  terms <- paste0("z * ", job$covariates)
  causes <- riskRegression::CSC(reformulate(terms, "Hist(time, status)"), data)
  risks <- function(cause, arm) {
    data$z[] <- arm
    riskRegression::predictRisk(causes, data, job$horizon, cause = cause)[, 1]
  }
  lapply(1:2, function(cause) risks(cause, "1") - risks(cause, "0"))
}

method <- if (job$individual) individual_effects else average_effects
seconds <- system.time(values <- method(studies))
jsonlite::write_json(
  list(seconds = seconds[["elapsed"]], values = values), file.path(folder, "result.json"),
  auto_unbox = TRUE, digits = NA
)
