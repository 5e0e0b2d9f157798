# Competing risks, delayed entry and recurrent events, beside the survival package.
skip_if_not_installed("survival")

fit_times <- function(formula, data, treatment, ...) {
  control <- mtcnnlstm_control(steps = 100, repeats = 1)
  fit_mtcnnlstm(formula, data, treatment, seed = 1, control = control, progress = FALSE, ...)
}

patients <- transform(survival::mgus2,
  male = sex == "M", exit = age + ceiling(futime / 12),
  months = ifelse(pstat == 1, ptime, futime),
  state = factor(ifelse(pstat == 1, 1, 2 * death), 0:2, c("censor", "progression", "death"))
)
causes <- fit_times(Surv(months, state) ~ 1, patients, "male", horizon = 120)

test_that("each cause is an outcome, with survfit()'s Aalen-Johansen risks", {
  plain <- summary(survival::survfit(survival::Surv(months, state) ~ male, patients), times = 120)
  means <- arm_means(causes)
  expect_equal(means$outcome, rep(c("progression", "death"), each = 2))
  expect_equal(means$estimate, c(plain$pstate[, 2:3]), tolerance = 1e-4)
  expect_equal(means$std.error, c(plain$std.err[, 2:3]), tolerance = 0.01)
  curves <- survival_curves(causes, 120)
  expect_equal(curves$estimate[curves$estimand == "survival"], plain$pstate[, 1], tolerance = 1e-4)
  expect_equal(nlevels(ggplot2::layer_data(autoplot(survival_curves(causes)))$PANEL), 3)
  expect_output(print(summary(causes)), "total")
})

test_that("risks come at several horizons, and as numbers needed to treat", {
  risks <- ate(causes, horizon = c(60, 120), outcomes = "death")
  needed <- ate(causes, horizon = c(60, 120), outcomes = "death", contrast = "nnt")
  expect_equal(needed$horizon, c(60, 120))
  expect_equal(needed$estimate, -1 / risks$estimate)
  expect_identical(needed$through.infinity, risks$p.value > 0.05)
  expect_equal(nrow(predict(causes, patients[1:2, ], type = "cumulative", times = c(6, 60))), 8)
})

test_that("delayed entry from an origin is survfit()'s, also from a Surv column", {
  patients$outcome <- with(patients, survival::Surv(age, exit, death))
  plain <- summary(survival::survfit(outcome ~ male, patients, start.time = 65), times = 85)
  for (formula in c(Surv(age, exit, death) ~ 1, outcome ~ 1)) {
    fit <- fit_times(formula, patients, "male", origin = 65, horizon = 85)
    expect_equal(arm_means(fit, estimand = "survival")$estimate, plain$surv, tolerance = 1e-4)
  }
  expect_refusal(fit_times(Surv(age, exit, death) ~ 1, patients, "male"), "later `origin`")
})

test_that("a Surv column may have both causes and delayed entry", {
  patients$outcome <- with(patients, survival::Surv(age, age + ceiling(months / 12), state))
  plain <- survival::survfit(outcome ~ male, patients, id = id, start.time = 65.5)
  fit <- fit_times(outcome ~ 1, patients, "male", origin = 65.5, horizon = 85)
  expected <- c(summary(plain, times = 85)$pstate[, 2:3])
  expect_equal(arm_means(fit)$estimate, expected, tolerance = 1e-4)
})

test_that("recurrent events have Nelson and Aalen's mean, and a row for each person", {
  cgd <- survival::cgd
  fit <- fit_times(recurrent(tstart, tstop, status, id = id) ~ 1, cgd, "treat", horizon = 300)
  plain <- survival::survfit(survival::Surv(tstart, tstop, status) ~ treat, cgd, cluster = id)
  expect_equal(arm_means(fit)$estimate, summary(plain, times = 300)$cumhaz, tolerance = 1e-4)
  expect_equal(arm_means(fit)$std.error, summary(plain, times = 300)$std.chaz, tolerance = 0.03)
  expect_equal(generics::augment(fit)$id, unique(cgd$id))
  path <- withr::local_tempfile()
  save_mtcnnlstm(fit, path)
  expect_equal(ate(load_mtcnnlstm(path), by = "sex", data = cgd), ate(fit, by = "sex"))
})

test_that("unclear states and rows are refused", {
  refused <- function(message, formula = Surv(months, state) ~ 1, ...) {
    expect_refusal(fit_times(formula, transform(patients, ...), "male"), message)
  }
  refused("not clear which is censoring", state = relevel(state, "death"))
  refused("cause 'other' in 0 rows", state = factor(state, c(levels(state), "other")))
  refused("is before the entry 'exit'", Surv(exit, age, death) ~ 1)
  refused("need their `start`", recurrent(age, exit, death) ~ 1)
})
