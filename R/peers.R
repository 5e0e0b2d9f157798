# grf and BART on one outcome. python/mtcnnlstm/studies/from_r.py makes `given`, in which `used`
# marks the rows to train on. Each returns the fields of the core's Estimate.

fit_grf <- function(given) {
  used <- given$used == 1
  notes <- if (!all(used)) "Leaves out the rows whose outcome is missing."
  withCallingHandlers(
    {
      forest <- grow_forest(given, used)
      average <- grf::average_treatment_effect(forest)
    },
    warning = function(caught) {
      notes <<- union(notes, conditionMessage(caught))
      invokeRestart("muffleWarning")
    }
  )
  cate <- numeric(length(used))
  cate[used] <- predict(forest)$predictions
  if (!all(used)) {
    others <- given$x[!used, , drop = FALSE]
    cate[!used] <- predict(forest, others, num.threads = given$threads)$predictions
  }
  list(
    estimate = average[["estimate"]], std_error = average[["std.err"]],
    interval = "doubly robust", cate = as.array(cate), note = paste(notes, collapse = " ")
  )
}

grow_forest <- function(given, used) {
  shared <- list(
    X = given$x[used, , drop = FALSE], Y = given$y[used], W = given$z[used],
    W.hat = given$propensity[used], sample.weights = given$weights[used],
    clusters = given$clusters[used], num.threads = given$threads, seed = given$seed
  )
  if (given$type != "Survival") {
    return(do.call(grf::causal_forest, shared))
  }
  # With a grid point for every distinct time, grf's work would be quadratic in rows.
  times <- sort(unique(pmin(shared$Y, given$horizon)))
  if (length(times) > 200) {
    times <- seq(min(times), max(times), length.out = 200)
  }
  censoring <- list(D = given$event[used], horizon = given$horizon, failure.times = times)
  do.call(grf::causal_survival_forest, c(shared, censoring))
}

# One model with the treatment as a covariate (Hill, 2011).
fit_bart <- function(given) {
  if (given$type == "Survival") {
    return(list(note = "Cannot handle a censored time: dbarts has no model for one."))
  }
  used <- given$used == 1
  rows <- seq_along(used)
  with_arm <- function(z) unname(cbind(given$x, z))
  model <- dbarts::bart2(
    with_arm(given$z)[used, ], given$y[used], rbind(with_arm(0), with_arm(1)),
    n.samples = 250L, n.threads = 1L, keepTrainingFits = TRUE, combineChains = TRUE, verbose = FALSE
  )
  # dbarts fits a probit model to any outcome of zeros and ones.
  means <- if (is.null(model$sigma)) stats::pnorm(model$yhat.test) else model$yhat.test
  effects <- means[, rows + length(rows)] - means[, rows]
  weights <- given$weights %||% rep(1, length(rows))
  # A Bayesian bootstrap of the rows makes it the population's effect, as for the other methods.
  averages <- apply(effects, 1, function(effect) {
    stats::weighted.mean(effect, weights * stats::rexp(length(rows)))
  })
  cate <- colMeans(effects)
  result <- list(estimate = stats::weighted.mean(cate, weights), cate = as.array(cate))
  if (!is.null(given$clusters)) {
    return(c(result, note = "Takes the rows as independent, so it gives no standard error."))
  }
  c(result, std_error = stats::sd(averages), interval = "posterior")
}

check_peers <- function(methods, call = caller_env()) {
  packages <- c(grf = "grf", published_grf = "grf", bart = "dbarts")
  needed <- unique(packages[names(packages) %in% methods])
  rlang::check_installed(needed, "for these `methods`.", call = call)
}
