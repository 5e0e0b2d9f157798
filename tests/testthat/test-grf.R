# A forest's own nuisance predictions go through our formulas, which must then give grf's numbers.

skip_if_not_installed("grf")

grown <- function(...) {
  withr::local_seed(1)
  x <- matrix(stats::rnorm(1200), 400)
  z <- stats::rbinom(400, 1, stats::plogis(x[, 1] / 2))
  y <- x[, 1] + z * (1 + x[, 2]) + stats::rnorm(400)
  forest <- grf::causal_forest(x, y, z, num.trees = 200, num.threads = 1, seed = 1, ...)
  effect <- as.vector(forest$predictions)
  control <- forest$Y.hat - forest$W.hat * effect
  scores <- call_inside(
    "scores.aipw.RowScores",
    cbind(control, control + effect), array(y - control - z * effect), array(forest$W.hat), array(z)
  )
  list(forest = forest, scores = scores, x = x)
}

plain <- grown()
ones <- array(rep(1, 400))

test_that("the rows' scores are grf's", {
  ours <- plain$scores$effect
  expect_equal(as.vector(ours), as.vector(grf::get_scores(plain$forest)))
})

test_that("the best linear projection is grf's", {
  theirs <- grf::best_linear_projection(plain$forest, plain$x)
  scores <- array(grf::get_scores(plain$forest))
  ours <- call_inside("inference.least_squares.regress", cbind(1, plain$x), scores, ones, NULL)
  expect_equal(as.vector(ours$value), unname(theirs[, 1]))
  expect_equal(sqrt(diag(ours$covariance)), unname(theirs[, 2]), tolerance = 1e-6)
})

test_that("with one fold, the calibration test is grf's", {
  theirs <- grf::test_calibration(plain$forest)
  ours <- call_inside(
    "heterogeneity.calibration.calibration", list(list(list(plain$scores, ones))), ones
  )
  expect_equal(ours$estimate, unname(theirs[, 1]))
  expect_equal(ours$std.error, unname(theirs[, 2]), tolerance = 1e-6)
})

test_that("RATE is grf's, with tied priorities, and its error is close to grf's bootstrap", {
  priority <- round(plain$x[, 2], 1)
  ranking <- call_inside("heterogeneity.ranking.Ranking", list(ones), ones, NULL, array(priority))
  ours <- call_inside("heterogeneity.ranking.areas", list(list(ranking, list(plain$scores))))
  withr::local_seed(1)
  theirs <- lapply(c("AUTOC", "QINI"), function(target) {
    grf::rank_average_treatment_effect(plain$forest, priority, target)
  })
  expect_equal(ours$estimate, unname(vapply(theirs, `[[`, 1, "estimate")))
  expect_equal(ours$std.error, unname(vapply(theirs, `[[`, 1, "std.err")), tolerance = 0.2)
})
