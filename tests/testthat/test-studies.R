simulated <- function() simulate_copula_paper(300, seed = 1)

compare <- function(methods, formula = simulated()$formula, data = simulated()$data, ...) {
  compare_estimators(formula, data, "z", methods = methods, seed = 1, progress = FALSE, ...)
}

test_that("IPW equals weighted means and weighted Kaplan-Meier areas", {
  skip_if_not_installed("survival")
  data <- simulated()$data
  chance <- stats::fitted(stats::glm(z ~ x1 + x2 + x3 + x4 + x5 + x6, "binomial", data))
  data$w <- ifelse(data$z == 1, 1 / chance, 1 / (1 - chance))
  curves <- survival::survfit(survival::Surv(y3, event) ~ z, data, weights = w)
  expected <- c(
    stats::coef(stats::lm(y1 ~ z, data, weights = w))[["z"]],
    diff(summary(curves, rmean = 1.5)$table[, "rmean"])
  )
  expect_equal(compare("ipw", horizon = 1.5)$estimate[-2], unname(expected), tolerance = 1e-5)
})

test_that("grf's rows are grf's own answers, and BART says what it cannot handle", {
  skip_if_not_installed("grf")
  skip_if_not_installed("dbarts")
  data <- simulated()$data
  withr::local_seed(5)
  stream <- .Random.seed
  table <- compare(c("grf", "bart"), y1 + Surv(y3, event) ~ x1 + x2 + x3, horizon = 1.5)
  expect_identical(.Random.seed, stream)
  x <- as.matrix(data[1:3])
  forests <- list(
    grf::causal_forest(x, data$y1, data$z, seed = 1),
    grf::causal_survival_forest(x, data$y3, data$z, data$event, horizon = 1.5, seed = 1)
  )
  own <- vapply(forests, grf::average_treatment_effect, numeric(2))
  expect_equal(rbind(table$estimate, table$std.error)[, 1:2], unname(own), tolerance = 0.01)
  expect_lt(abs(table$estimate[[3]] - table$estimate[[1]]), table$std.error[[1]])
  expect_equal(table$std.error[[3]], table$std.error[[1]], tolerance = 0.25)
  expect_true(is.na(table$estimate[[4]]))
  expect_match(table$note[[4]], "Cannot handle a censored time")
  expect_equal(ggplot2::layer_data(autoplot(table), 3)$x, table$estimate[1:3])
})

test_that("the published forest gives the papers' interval, on the test rows", {
  skip_if_not_installed("grf")
  table <- compare("published_grf", y1 ~ x1 + x2 + x3)
  expect_equal(table$cate.n, 90)
  expect_equal(table$std.error / (table$cate.sd / sqrt(90)), 1, tolerance = 0.2)
})

test_that("only published methods accept a circular design", {
  skip_if_not_installed("grf")
  expect_refusal(compare("grf", counts(y2) ~ x2 + y2), "Give it one role")
  expect_warning(compare("published_grf", counts(y2) ~ x2 + y2), "circular")
  expect_warning(compare("published_grf", counts(y2) ~ x2 + log1p(y2)), "circular")
})

test_that("a study in R makes the same draws as in Python", {
  options <- list(n = 200, draws = 2, methods = "ipw", seed = 1, progress = FALSE)
  table <- do.call(run_study, options)
  expect_equal(table, call_core("run_study", !!!options))
  expect_equal(table, summarize_study(do.call(run_study, c(options, summarize = FALSE))))
})

own_design <- function(n, seed) {
  data <- data.frame(x = stats::rnorm(n), z = stats::rbinom(n, 1, 0.5))
  data$y <- data$x + 2 * data$z + stats::rnorm(n)
  list(data = data, formula = y ~ x, treatment = "z", ate = c(y = 2))
}

own_study <- function(simulate = own_design, draws = 4, seed = 1, ...) {
  run_study(simulate,
    n = 200, draws = draws, methods = "ipw", summarize = FALSE, seed = seed, progress = FALSE, ...
  )
}

test_that("a study of the user's design resumes, and refuses other settings", {
  folder <- withr::local_tempdir()
  own_study(draws = 2, folder = folder)
  expect_identical(own_study(folder = folder), own_study())
  expect_refusal(own_study(seed = 2, folder = folder), "other settings")
  expect_refusal(own_study(seed = NULL, folder = folder), "Give a `seed`")
  expect_refusal(own_study(function(n, seed) data.frame()), "A simulation must be a list")
})

test_that("only real misclassification shrinks the effect", {
  study <- simulate_copula_paper(4000, seed = 1)
  study$formula <- y1 ~ x1 + x2 + x3
  study$horizon <- NULL
  table <- perturbation_analysis(study,
    rates = 0.15, kind = c("misclassified", "published"), methods = "regression", seed = 1
  )
  expect_true(all(abs(table$estimate - 1.5 * c(0.7, 1)) < 3 * table$std.error))
  own <- perturbation_analysis(study$formula, study$data, "z",
    rates = 0.15, methods = "regression", seed = 1
  )
  expect_equal(own$estimate, table$estimate[[1]])
  expect_equal(ggplot2::layer_data(autoplot(table), 3)$y, table$estimate)
  expect_equal(ggplot2::layer_data(autoplot(table, "individual"), 3)$y, table$cate.mean)
})

test_that("SHAP values add up to the effect, with a factor as one covariate", {
  fit <- shared_fit()
  skip_if_not(reticulate::py_module_available("shap"), "Python lacks shap")
  values <- shap_values(fit, study[1:12, ], background = 10)
  totals <- tapply(values$shap + values$baseline / 3, values[c("row", "outcome")], sum)
  expected <- as.matrix(cate(fit, study[1:12, ]))
  expect_equal(totals[, fit$outcomes], expected, tolerance = 1e-5, ignore_attr = TRUE)
  expect_equal(unique(values$row), 1:12)
  expect_equal(values$label[values$covariate == "stage"], rep(study$stage[1:12], each = 3))
  plots <- list(
    autoplot(values), autoplot(values, "case", row = 12), autoplot(values, "dependence"),
    autoplot(values, "dependence", covariate = "stage"),
    autoplot(values, "dependence", covariate = "smoker")
  )
  for (plot in plots) {
    expect_no_warning(ggplot2::ggplot_build(plot))
  }
  expect_setequal(ggplot2::layer_data(plots[[1]])$x, shap_importance(values)$importance)
  steps <- ggplot2::layer_data(plots[[2]])
  expect_equal(sort(steps$xmax - steps$xmin), sort(values$shap[values$row == 12]))
  expect_equal(ggplot2::layer_data(plots[[4]], 2)$y, values$shap[values$covariate == "stage"])
  expect_refusal(autoplot(values, "case", row = 13), "no row '13'")
})

test_that("future's workers give the serial result, even if one dies", {
  skip_if_not_installed("future")
  skip_on_cran()
  repeated <- function() {
    control <- mtcnnlstm_control(steps = 100, repeats = 2)
    fit_mtcnnlstm(total_cost ~ age, study, "treated", seed = 1, control = control, progress = FALSE)
  }
  serial <- list(study = own_study(), fit = repeated())
  # Under load_all() the package is not installed, so the workers must load it too.
  root <- system.file(package = "mtcnnlstm")
  startup <- if (!dir.exists(file.path(root, "Meta"))) {
    sprintf("pkgload::load_all(%s, quiet = TRUE)", deparse(getNamespaceInfo("mtcnnlstm", "path")))
  }
  previous <- future::plan("multisession", workers = 2, rscript_startup = startup)
  withr::defer(future::plan(previous))
  home <- Sys.getpid()
  marker <- withr::local_tempfile()
  fatal_once <- function(n, seed) {
    if (Sys.getpid() != home && dir.create(marker, showWarnings = FALSE)) {
      tools::pskill(Sys.getpid(), tools::SIGKILL)
    }
    own_design(n, seed)
  }
  expect_identical(own_study(fatal_once), serial$study)
  expect_true(dir.exists(marker))
  expect_identical(ate(repeated()), ate(serial$fit))
  failing <- function(n, seed) if (Sys.getpid() == home) own_design(n, seed) else stop("No luck")
  expect_refusal(own_study(failing), "No luck")
})
