compas_path <- function() {
  path <- file.path(Sys.getenv("MTCNNLSTM_DATA"), "compas-scores.csv")
  testthat::skip_if_not(file.exists(path), "MTCNNLSTM_DATA does not hold compas-scores.csv")
  path
}

test_that("the published design has the papers' rows", {
  compas <- load_compas(compas_path(), "published")
  expect_equal(c(table(compas$sex)), c(Female = 2169, Male = 8408))
  means <- colMeans(compas[c("age", "days_in_jail", "survival_time")])
  expect_equal(round(unname(means), 2), c(34.92, 25.47, 18.39))
})

test_that("the time-ordered design is what plain R makes of the file", {
  raw <- utils::read.csv(compas_path(), na.strings = "")
  day <- function(name) as.numeric(as.Date(raw[[name]]) - as.Date(raw$c_jail_in)) - 3
  raw$end <- "2016-04-01"
  time <- ifelse(raw$is_recid == 1, day("r_offense_date"), day("end"))
  jail <- pmax(pmin(day("r_jail_out"), 365) - pmax(day("r_jail_in"), 0), 0)
  keep <- which(
    abs(raw$days_b_screening_arrest) <= 1 & as.Date(raw$compas_screening_date) <= "2014-04-01" &
      raw$is_recid >= 0 & raw$decile_score > 0 & time >= 0
  )
  compas <- load_compas(compas_path())
  expect_equal(compas$days_to_offense, time[keep])
  expect_equal(compas$detained == 1, day("c_jail_out")[keep] >= 0)
  expect_equal(compas$new_jail_days, ifelse(is.na(jail), 0, jail)[keep])
})

test_that("a missing file is refused", {
  expect_refusal(load_compas(tempfile()), "There is no file")
})
