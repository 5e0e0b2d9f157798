test_that("every result equals Python's for the same data and seed", {
  fit <- shared_fit()
  python <- python_fit()
  calls <- list(
    ate = list(target = "treated", contrast = "ratio", estimand = c("any", "hazard_ratio")),
    ate = list(by = "stage", simultaneous = TRUE, horizon = 5),
    ate = list(bootstrap = "scores", draws = 20),
    arm_means = list(target = "overlap"),
    joint_test = list(outcomes = c("visits", "time")),
    survival_curves = list(times = 5),
    group_test = list(by = "stage", target = "control"),
    group_differences = list(by = "stage", level = 0.8),
    best_linear_projection = list(covariates = "stage"),
    calibration_test = list(),
    rate = list(descending = FALSE, outcomes = "visits"),
    toc = list(shares = 0.5, outcomes = "visits"),
    overlap = list(target = "treated"),
    censoring_support = list(horizon = 5),
    compare_fit = list(),
    rootogram = list(largest = 3),
    confounding_sensitivity = list(outcome_share = 0.2),
    misclassification_sensitivity = list(sensitivity = c(1, 0.95), specificity = 1)
  )
  for (i in seq_along(calls)) {
    name <- names(calls)[[i]]
    ours <- as.data.frame(do.call(name, c(list(fit), calls[[i]])))
    theirs <- as.data.frame(call_python(python, name, calls[[i]]))
    expect_equal(ours, theirs, tolerance = 1e-6, label = name)
  }
})

test_that("vcov() is a named matrix that matches the standard errors", {
  fit <- shared_fit()
  expect_identical(dimnames(vcov(fit)), rep(list(names(coef(fit))), 2))
  expect_equal(
    unname(sqrt(diag(vcov(fit, target = "treated")))), tidy(fit, target = "treated")$std.error
  )
  expect_refusal(vcov(fit, taget = "treated"), "Unknown argument")
})

test_that("`by` finds any column of the data, and keeps its name and its order of levels", {
  data <- transform(study, age_band = factor(ifelse(age > 50, "old", "young"), c("young", "old")))
  fit <- fit_study(data)
  effects <- ate(fit, by = "age_band")
  expect_identical(as.character(effects$age_band), rep(c("young", "old"), 3))
  expect_identical(best_linear_projection(fit, c("age_band", "log(age)"))$term[2:3], c(
    "age_band: old", "log(age)"
  ))
  restored <- unserialize(serialize(fit, NULL))
  expect_refusal(ate(restored, by = "age_band"), "as `data`")
  expect_equal(ate(restored, by = "age_band", data = data), effects)
  expect_equal(ate(restored, by = "stage")$estimate, ate(fit, by = "stage")$estimate)
  expect_refusal(ate(fit, by = age_band), "in quotes")
  expect_refusal(ate(fit, by = "age_bnd"), "Did you mean")
  expect_refusal(ate(fit, by = "visits"), "before treatment")
})

test_that("cate_interval() numbers the rows from one, around the predictions of cate()", {
  fit <- shared_fit()
  table <- cate_interval(fit, study[5:6, ])
  expect_identical(table$row, rep(1:2, 3))
  expect_equal(table$estimate, unlist(cate(fit, study[5:6, ]), use.names = FALSE))
})

test_that("each result that has a plot draws a panel per outcome", {
  fit <- shared_fit()
  results <- list(
    ate(fit), ate(fit, by = "smoker", estimand = "hazard_ratio"), best_linear_projection(fit),
    toc(fit), cate_interval(fit), confounding_sensitivity(fit), misclassification_sensitivity(fit),
    survival_curves(fit), rootogram(fit), balance(fit), propensities(fit)
  )
  panels <- vapply(results, function(x) nrow(ggplot2::ggplot_build(autoplot(x))$layout$layout), 1)
  expect_identical(panels, rep(c(3, 1), c(7, 4)))
})
