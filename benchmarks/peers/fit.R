# Fit one peer to one draw: Rscript fit.R FOLDER
# Reads job.json, train.csv and perhaps test.csv from the folder, and writes result.json there.
folder <- commandArgs(trailingOnly = TRUE)[[1]]
job <- jsonlite::fromJSON(file.path(folder, "job.json"), simplifyDataFrame = FALSE)
train <- read.csv(file.path(folder, "train.csv"), check.names = FALSE)
x <- as.matrix(train[job$features])
new_x <- if (job$test) as.matrix(read.csv(file.path(folder, "test.csv"), check.names = FALSE))
set.seed(job$seed)

# Smooth each history with a roughness penalty chosen by GCV, and return the scores of the
# functional principal components that explain 99% of the variance.
principal_scores <- function(readings, times) {
  basis <- fda::create.bspline.basis(range(times), nbasis = 20)
  values <- fda::eval.basis(times, basis)
  roughness <- fda::eval.penalty(basis, 2)
  smooth_one <- function(y, penalty) {
    seen <- !is.na(y)
    gram <- crossprod(values[seen, ])
    inverse <- solve(gram + penalty * roughness)
    coefficients <- inverse %*% crossprod(values[seen, ], y[seen])
    error <- mean((y[seen] - values[seen, ] %*% coefficients)^2)
    c(error / (1 - sum(inverse * gram) / sum(seen))^2, coefficients)
  }
  fits <- lapply(10^(-7:0), function(penalty) apply(readings, 1, smooth_one, penalty))
  best <- fits[[which.min(vapply(fits, function(fit) mean(fit[1, ]), numeric(1)))]]
  components <- fda::pca.fd(fda::fd(best[-1, ], basis), nharm = 19)
  kept <- min(sum(cumsum(components$varprop) < 0.99) + 1, 19)
  components$scores[, seq_len(kept), drop = FALSE]
}

grow_forest <- function(outcome, x, propensity) {
  y <- train[[outcome$name]]
  if (outcome$kind != "survival") {
    return(grf::causal_forest(x, y, train$z, W.hat = propensity, num.threads = job$threads))
  }
  grid <- sort(unique(pmin(y, outcome$horizon)))
  if (length(grid) > 100) grid <- seq(min(grid), max(grid), length.out = 100)
  grf::causal_survival_forest(
    x, y, train$z, train[[outcome$event]],
    W.hat = propensity, horizon = outcome$horizon, failure.times = grid, num.threads = job$threads
  )
}

fit_grf <- function(x) {
  shared <- grf::regression_forest(x, train$z, num.trees = 500, num.threads = job$threads)
  propensity <- predict(shared)$predictions
  lapply(job$outcomes, function(outcome) {
    forest <- grow_forest(outcome, x, propensity)
    effects <- predict(forest, new_x, estimate.variance = job$intervals, num.threads = job$threads)
    average <- grf::average_treatment_effect(forest)
    list(
      outcome = outcome$name, estimate = average[["estimate"]], std_error = average[["std.err"]],
      cate = effects$predictions, cate_variance = effects$variance.estimates
    )
  })
}

fit_grf_fpca <- function(x) {
  readings <- colnames(x) %in% job$history$columns
  fit_grf(cbind(x[, !readings], principal_scores(x[, readings], job$history$times)))
}

# One model with the treatment as a covariate. dbarts has no model for censored times.
# Of its two interfaces, bart2() has the defaults that do better on IHDP.
fit_bart <- function(x) {
  uncensored <- Filter(function(outcome) outcome$kind != "survival", job$outcomes)
  wanted <- cbind(x, z = 1 - train$z)
  if (job$test) wanted <- rbind(wanted, cbind(new_x, z = 1), cbind(new_x, z = 0))
  lapply(uncensored, function(outcome) {
    model <- dbarts::bart2(
      cbind(x, z = train$z), as.double(train[[outcome$name]]), wanted,
      verbose = FALSE, combineChains = TRUE, n.threads = job$threads
    )
    link <- if (outcome$kind == "binary") pnorm else identity
    predicted <- t(link(model$yhat.test))
    own <- seq_len(nrow(x))
    effects <- (t(link(model$yhat.train)) - predicted[own, ]) * (2 * train$z - 1)
    average <- colMeans(effects)
    if (job$test) {
      treated <- nrow(x) + seq_len(nrow(new_x))
      effects <- predicted[treated, ] - predicted[treated + nrow(new_x), ]
    }
    list(
      outcome = outcome$name, estimate = mean(average), std_error = sd(average),
      cate = rowMeans(effects)
    )
  })
}

fit <- switch(job$method, grf = fit_grf, grf_fpca = fit_grf_fpca, bart = fit_bart)
invisible(loadNamespace(if (job$method == "bart") "dbarts" else "grf"))
seconds <- system.time(outcomes <- fit(x))[["elapsed"]]
jsonlite::write_json(
  list(seconds = seconds, outcomes = outcomes), file.path(folder, "result.json"),
  auto_unbox = TRUE, digits = NA, null = "null", na = "null"
)
