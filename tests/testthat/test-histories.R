skip_if_not_installed("fda")

months <- c(-24, -18, -12, -9, -6, -4, -3, -2, -1)
people <- withr::with_seed(1, {
  people <- study[c("age", "treated", "total_cost")]
  shape <- outer(stats::rnorm(nrow(people), 0, 8), sin(months / 4))
  people$sbp <- stats::rnorm(nrow(people), 140, 10) + shape + stats::rnorm(length(shape), 0, 3)
  people$sbp[1:20, 2:4] <- NA
  people$sbp[21, ] <- NA
  people
})

history_fit <- local({
  fit <- NULL
  function() {
    fit <<- fit %||% fit_mtcnnlstm(
      total_cost ~ age + trajectory(sbp, times = months, index_time = 0), people, "treated",
      seed = 1, control = mtcnnlstm_control(steps = 50), progress = FALSE
    )
  }
})

# The core's covariates, as a fit would read them.
covariates_of <- function(formula, data = people) {
  design <- design_of(formula, data)
  sample <- call_inside(
    "study.sample.read_sample", design$frame, design$outcomes, "treated", design$covariates
  )
  sample$covariates
}

smoother_of <- function(covariates) {
  core <- reticulate::import("mtcnnlstm.features.history")
  core$HistoryFeatures$learn(covariates)$smoothers[[1]]
}

test_that("the core's basis and penalty are fda's", {
  for (times in list(c(0, 3), months, seq(0, 365, length.out = 50))) {
    ours <- call_inside("features.curves.splines", as.array(times))
    theirs <- history_splines(times, NULL, NULL)
    expect_equal(ours[[1]], theirs$basis, ignore_attr = TRUE)
    expect_equal(ours[[2]] * diff(range(times))^3, theirs$penalty, ignore_attr = TRUE)
  }
})

test_that("departures from the population are smoothed as by smooth.basis(), at its best GCV", {
  complete <- people[-(1:21), ]
  basis <- fda::create.bspline.basis(range(months), 7)
  covariates <- covariates_of(total_cost ~ trajectory(sbp, months, basis = basis), complete)
  smoother <- smoother_of(covariates)
  population <- smoother$centre + smoother$spread * as.vector(smoother$population)
  smooth <- function(lambda) {
    fda::smooth.basis(months, t(complete$sbp) - population, fda::fdPar(basis, 2, lambda))
  }
  expected <- t(fda::eval.fd(months, smooth(smoother$smoothing)$fd) + population)
  expect_equal(smoother$curves(complete$sbp), expected, ignore_attr = TRUE)
  gcv <- vapply(smoother$smoothing * c(1 / 3, 1, 3), function(lambda) sum(smooth(lambda)$gcv), 0)
  expect_equal(which.min(gcv), 2)
})

test_that("a fit stores fda's splines, and predicts alike from Python and after loading", {
  fit <- history_fit()
  path <- withr::local_tempfile()
  save_mtcnnlstm(fit, path)
  new <- people[c(1, 21, 30), c("age", "sbp")]
  expected <- cate(fit, new)
  expect_equal(cate(load_mtcnnlstm(path), new), expected)
  expect_equal(cate(fit, new[2, ])$total_cost, expected$total_cost[[2]], tolerance = 1e-5)
  core <- call_inside("load", path)
  wide <- data.frame(age = new$age, sbp = new$sbp)
  expect_equal(call_python(core, "cate", list(wide), TRUE)$total_cost, expected$total_cost)
  stored <- core$sample$covariates$columns[[2]]$trajectory
  expect_equal(stored$penalty, history_splines(months, NULL, NULL)$penalty, ignore_attr = TRUE)
})

test_that("a matrix, ordinary columns and a dot give the same history", {
  expected <- covariates_of(total_cost ~ age + trajectory(sbp))$values
  expect_equal(covariates_of(total_cost ~ . + trajectory(sbp))$values, expected)
  wide <- data.frame(people[1:3], a = people$sbp[, 1], b = people$sbp[, 2])
  found <- covariates_of(total_cost ~ . + trajectory(cbind(b, a), 2:1, name = "sbp"), wide)
  expect_equal(found$values, expected[, 1:3])
  expect_equal(found$columns[[2]]$name, "sbp")
  expect_equal(covariates_of(total_cost ~ trajectory(log(sbp)))$values, log(expected[, -1]))
})

test_that("an fd object is evaluated across its range, for the fit and for new rows", {
  basis <- fda::create.monomial.basis(c(0, 47), 2)
  curves <- fda::fd(rbind(people$age, 2), basis)
  expect_equal(
    covariates_of(total_cost ~ trajectory(curves))$values, outer(people$age, 2 * 0:47, "+")
  )
  design <- design_of(total_cost ~ trajectory(curves), people)
  design$covariates <- design$terms[[1]]$columns
  new <- people[3:4, ]
  new$curves <- trajectory(curves[3:4])
  expect_equal(new_frame(untrained(design), new), design$frame[3:4, -1], ignore_attr = TRUE)
  expect_refusal(design_of(total_cost ~ trajectory(curves), people[-1, ]), "a curve for each row")
})

test_that("a reading after treatment began is refused, by number, column or date", {
  late <- "after treatment began"
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, months, index_time = -2)), late)
  people$start <- c(-2, rep(0, nrow(people) - 1))
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, months, start), people), "in 1 row")
  day <- as.Date("2020-01-01")
  people$start <- day + people$start
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, day + months, "start"), people), late)
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, day + months, day - 2)), late)
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, months, day)), "both as dates")
  expect_refusal(covariates_of(total_cost ~ trajectory(sbp, months, "begin")), "no column 'begin'")
})

test_that("malformed histories are refused", {
  expect_refusal(design_of(total_cost ~ trajectory(age), people), "at least two")
  expect_refusal(design_of(total_cost ~ trajectory(sbp, 1:3), people), "a time for each column")
  expect_refusal(design_of(total_cost ~ trajectory(sbp, when = 1), people), "could not be read")
  expect_refusal(design_of(total_cost ~ trajectory(), people), "needs readings")
  expect_refusal(design_of(total_cost ~ trajectory(cbind(age, total_cost)), people), "an outcome")
  expect_refusal(design_of(total_cost ~ trajectory(sbp, basis = 4), people), "an fda basis")
  expect_refusal(trajectory(people$sbp, months, index_time = 0), "only in a formula")
})

test_that("long records become a matrix column that carries its times", {
  day <- as.Date("2020-01-01")
  persons <- data.frame(id = c("b", "a", "c"), start = day + c(20, 10, 5))
  visits <- data.frame(id = factor(c("a", "a", "b")), on = day + c(3, 9, 19), sbp = 1:3)
  relative <- add_history(persons, visits, "id", "on", "sbp", index_time = "start")
  expect_equal(relative$sbp, cbind("-7" = c(NA, 1, NA), "-1" = c(3, 2, NA)))
  calendar <- add_history(persons, visits, "id", "on", "sbp")
  expect_equal(as.Date(labelled_times(colnames(calendar$sbp))), visits$on)
  expect_refusal(add_history(persons, visits, "id", "on", "sbp", index_time = day + 9), "1 row")
  people$sbp <- trajectory(people$sbp, months)
  found <- covariates_of(total_cost ~ trajectory(sbp), people[1:100, ])
  expect_equal(unlist(found$columns[[1]]$trajectory$times), months)
})

test_that("new people's records go onto the fit's times", {
  visits <- data.frame(id = 1, month = months + 100, sbp = people$sbp[30, ])
  new <- add_history(
    data.frame(id = 1, age = people$age[[30]]), visits, "id", "month", "sbp",
    index_time = 100, like = history_fit()
  )
  expect_equal(cate(history_fit(), new)$total_cost, cate(history_fit(), people[30, ])$total_cost)
})

test_that("the plots draw the core's tables", {
  curves <- history_curves(history_fit())
  expect_equal(curves$time, rep(months, 2))
  expect_equal(mean(curves$mean), mean(people$sbp, na.rm = TRUE), tolerance = 0.01)
  expect_equal(ggplot2::layer_data(autoplot(curves), 2)$y, curves$mean)
  windows <- history_importance(history_fit(), windows = 2)
  expect_equal(windows$end, c(-12.5, -1))
  expect_equal(ggplot2::layer_data(autoplot(windows))$ymax, windows$importance)
})

test_that("on pbcseq, histories predict as well as a Cox model on the last values", {
  skip_if_not_installed("survival")
  visits <- transform(subset(survival::pbcseq, futime > 730 & day <= 730), logbili = log(bili))
  measures <- c("logbili", "albumin", "protime")
  last <- visits[!duplicated(visits$id, fromLast = TRUE), ]
  last <- transform(last, time = futime - 730, died = status == 2)
  people <- last[c("id", "time", "died", "trt", "age", "sex")]
  people <- expect_no_warning(add_history(people, visits, "id", "day", measures, index_time = 730))
  fit <- fit_mtcnnlstm(
    Surv(time, died) ~ age + sex + trajectory(logbili) + trajectory(albumin) + trajectory(protime),
    people, "trt",
    seed = 1, progress = FALSE
  )
  folds <- row_scores(fit)$fold
  risk <- numeric(nrow(last))
  for (fold in unique(folds)) {
    cox <- survival::coxph(
      survival::Surv(time, died) ~ trt + age + sex + logbili + albumin + protime,
      last[folds != fold, ]
    )
    risk[folds == fold] <- predict(cox, last[folds == fold, ])
  }
  theirs <- survival::concordance(survival::Surv(time, died) ~ risk, last, reverse = TRUE)
  ours <- subset(compare_fit(fit), metric == "c_index")
  expect_gt(ours$model, theirs$concordance - 0.01)
  expect_gt(ours$regression, 0.8)
  expect_identical(nrow(best_linear_projection(fit, "logbili")), 5L)
  expect_lt(max(abs(balance(fit)$before)), 0.5)
})
