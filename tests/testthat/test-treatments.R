# Several arms, a dose and an instrument, from R.

trial <- withr::with_seed(2, {
  n <- 600
  x <- stats::rnorm(n)
  arm <- factor(sample(c("placebo", "low", "high"), n, TRUE), c("placebo", "low", "high"))
  mg <- round(stats::runif(n, 0, 10), 1)
  offered <- stats::rbinom(n, 1, 0.5) == 1
  keen <- stats::rnorm(n)
  took <- factor(ifelse(offered & keen > -0.7, "yes", "no"))
  data.frame(
    x, arm, mg, offered, took,
    y = x + c(0, 1, 2)[arm] + stats::rnorm(n),
    response = x + sqrt(mg) + stats::rnorm(n),
    wage = x + keen + 2 * (took == "yes") + stats::rnorm(n),
    time = stats::rexp(n, 0.1), died = stats::rbinom(n, 1, 0.8)
  )
})

of_arms <- fit_study(trial, y + Surv(time, died) ~ x, arms("arm"))
fit_plainly <- function(formula, treatment, data = trial, ...) {
  control <- mtcnnlstm_control(steps = 100, repeats = 1)
  fit_mtcnnlstm(formula, data, treatment, seed = 1, control = control, progress = FALSE, ...)
}
of_dose <- fit_plainly(response ~ x, dose("mg"))
of_offer <- fit_plainly(wage ~ x, "took", instrument = "offered")

test_that("arms are compared with a factor's first level, as lm() does", {
  effects <- ate(of_arms, outcomes = "y")
  expect_equal(as.character(effects$arm), c("low", "high"))
  expect_equal(as.character(effects$reference), c("placebo", "placebo"))
  plain <- stats::coef(summary(stats::lm(y ~ arm + x, trial)))[2:3, ]
  expect_equal(effects$estimate, unname(plain[, 1]), tolerance = 0.02)
  expect_equal(effects$std.error, unname(plain[, 2]), tolerance = 0.06)
  expect_equal(nrow(ate(of_arms, pairs = "all")), 6)
  expect_equal(unname(coef(of_arms)), ate(of_arms)$estimate)
  expect_equal(names(coef(of_arms)), rownames(vcov(of_arms)))
  expect_false(anyDuplicated(rownames(confint(of_arms))) > 0)
})

test_that("an arm is named in predictions, costs and propensities", {
  new <- data.frame(x = c(-1, 1))
  expect_equal(
    cate(of_arms, new, arm = "high")$y,
    predict(of_arms, new, arm = "high")$y - predict(of_arms, new, arm = "placebo")$y
  )
  expect_refusal(cate(of_arms, new), "Give as `arm`")
  rule <- learn_policy(of_arms, c(y = 1), cost = c(high = 5))
  expect_equal(predict(rule, new), c("low", "low"))
  known <- fit_plainly(y ~ x, arms("arm"), propensity = c(low = 0.3, high = 0.3, placebo = 0.4))
  expect_equal(unique(subset(propensities(known), arm == "placebo")$propensity), 0.4)
})

test_that("two arms by arms() are the plain column", {
  two <- subset(trial, arm != "low")
  expect_equal(
    ate(fit_plainly(y ~ x, arms("arm"), two))$estimate,
    ate(fit_plainly(y ~ x, "arm", two, treated = "high"))$estimate
  )
  expect_refusal(fit_plainly(y ~ x, "arm"), "arms() and dose()")
})

test_that("a dose has a curve, a slope and effects of one dose against another", {
  curve <- dose_response(of_dose, c(1, 4, 9))
  expect_equal(curve$dose, c(1, 4, 9))
  expect_true(all(abs(curve$estimate - 1:3) < 3 * curve$std.error))
  plain <- stats::coef(stats::lm(response ~ mg + x, trial))[["mg"]]
  expect_equal(ate(of_dose)$estimate, plain, tolerance = 0.02)
  expect_equal(cate(of_dose, data.frame(x = 0), doses = c(1, 9))$response, 2, tolerance = 0.15)
  expect_equal(nrow(dose_response(of_dose, 5)), 1)
  expect_refusal(dose_response(of_dose, 11), "says nothing about")
  expect_refusal(arm_means(of_dose), "not for a fit with a dose")
})

test_that("an instrument gives two-stage least squares' effect, and its compliers", {
  first <- stats::fitted(stats::lm(took == "yes" ~ offered + x, trial))
  plain <- stats::coef(stats::lm(trial$wage ~ first + trial$x))[["first"]]
  expect_equal(ate(of_offer)$estimate, plain, tolerance = 0.02)
  share <- mean(trial$took[trial$offered] == "yes")
  expect_equal(compliers(of_offer)$estimate, c(share, 0, 1 - share), tolerance = 0.02)
  expect_equal(intention_to_treat(of_offer)$estimate, plain * share, tolerance = 0.03)
  expect_equal(complier_profile(of_offer)$covariate, "x")
  expect_output(print(summary(of_offer)), "monotonicity")
})

test_that("a dot in the formula leaves out the treatment and the instrument", {
  columns <- trial[c("wage", "x", "took", "offered")]
  expect_equal(ate(fit_plainly(wage ~ ., "took", columns, instrument = "offered")), ate(of_offer))
})

test_that("each design is saved whole, and has the usual methods", {
  for (fit in list(of_arms, of_dose, of_offer)) {
    path <- withr::local_tempfile()
    saveRDS(fit, path)
    expect_equal(ate(readRDS(path)), ate(fit))
    expect_equal(predict(predictor(fit), trial), predict(fit, trial), tolerance = 1e-3)
    expect_equal(nrow(generics::augment(fit)), nrow(trial))
    expect_equal(nrow(generics::glance(fit)), 1)
    expect_equal(generics::tidy(fit)$estimate, ate(fit)$estimate)
  }
})

test_that("plots name the arms, and show the doses", {
  skip_if_not_installed("ggplot2")
  words <- function(plot) {
    built <- ggplot2::ggplot_build(plot)
    paste(unlist(lapply(built$plot$data, as.character)), collapse = " ")
  }
  for (result in list(ate(of_arms), survival_curves(of_arms), balance(of_arms))) {
    expect_match(words(ggplot2::autoplot(result)), "high")
  }
  curve <- dose_response(of_dose)
  layers <- ggplot2::ggplot_build(ggplot2::autoplot(curve))$data
  expect_true(any(vapply(layers, function(each) identical(each$y, curve$estimate), TRUE)))
})
