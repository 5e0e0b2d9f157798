# Fit a peer to one draw: Rscript peers.R FOLDER. It reads job.json and data.csv there.
folder <- commandArgs(trailingOnly = TRUE)[[1]]
job <- jsonlite::fromJSON(file.path(folder, "job.json"), simplifyDataFrame = FALSE)
data <- read.csv(file.path(folder, "data.csv"))
set.seed(job$seed)

# Each row's effect of each arm against the first. The forests share one model of the propensity.
forests <- function() {
  x <- as.matrix(data[job$covariates])
  arm <- factor(data$z)
  chances <- predict(grf::probability_forest(x, arm, num.trees = 500, num.threads = job$threads))
  lapply(job$outcomes, function(outcome) {
    forest <- grf::multi_arm_causal_forest(
      x, data[[outcome$name]], arm,
      W.hat = chances$predictions, num.threads = job$threads
    )
    grf::average_treatment_effect(forest)
    predict(forest)$predictions[, , 1]
  })
}

# A GAM with a smooth of the dose and of each covariate, averaged over the rows at each dose.
standardised_gams <- function() {
  families <- list(continuous = gaussian(), binary = binomial(), count = quasipoisson())
  lapply(job$outcomes, function(outcome) {
    formula <- reformulate(sprintf("s(%s)", c("z", job$covariates)), outcome$name)
    model <- mgcv::bam(formula, families[[outcome$kind]], data, discrete = TRUE)
    vapply(job$at, function(dose) {
      mean(predict(model, transform(data, z = dose), type = "response"))
    }, numeric(1))
  })
}

invisible(loadNamespace(if (job$method == "grf") "grf" else "mgcv"))
seconds <- system.time(values <- if (job$method == "grf") forests() else standardised_gams())
jsonlite::write_json(
  list(seconds = seconds[["elapsed"]], values = values), file.path(folder, "result.json"),
  auto_unbox = TRUE, digits = NA
)
