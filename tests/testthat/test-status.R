events_of <- function(formula, data) {
  design <- design_of(formula, data)
  as.numeric(design$frame[[design$outcomes[[1]]$arguments[[2]]]])
}

with_status <- function(codes, labels) {
  data <- study
  data$s <- haven::labelled(codes, labels)
  data
}

test_that("a status is refused where its labels put its codes in doubt", {
  doubtful <- list(
    with_status(2 - study$died, c(Yes = 1, No = 2)),
    with_status(2 - study$died, c(Dead = 1, Alive = 2)),
    with_status(2 - study$died, c(Tot = 1, Lebend = 2)),
    with_status(1 - study$died, c(Died = 0, Censored = 1)),
    with_status(1 - study$died, c(Relapse = 0, "No relapse" = 1))
  )
  for (data in doubtful) {
    expect_refusal(events_of(Surv(time, s) ~ age, data), "`Surv(time, s == 1)`")
    expect_refusal(events_of(Surv(time, as.numeric(s)) ~ age, data), "'s' is labelled")
    event <- min(unclass(data$s))
    expect_identical(events_of(Surv(time, s == event) ~ age, data), study$died)
  }
})

test_that("a status whose labels agree with its codes is read as Surv() reads it", {
  agreeing <- list(
    with_status(study$died + 1, c(Alive = 1, Dead = 2)),
    with_status(study$died + 1, c(No = 1, Yes = 2, Unknown = 9)),
    with_status(study$died, c(Censored = 0, Event = 1)),
    with_status(study$died, c(Lebend = 0, Tot = 1))
  )
  for (data in agreeing) {
    expect_identical(events_of(Surv(time, s) ~ age, data), study$died)
  }
})

test_that("a status that is named for censoring must say which value is the event", {
  data <- transform(study, CNSR = 1 - died, censored = died == 0, os_cens = died + 1)
  expect_refusal(events_of(Surv(time, CNSR) ~ age, data), "`Surv(time, CNSR == 0)` or")
  expect_refusal(events_of(Surv(time, censored) ~ age, data), "censored == FALSE")
  expect_refusal(events_of(Surv(time, os_cens) ~ age, data), "os_cens == 2")
  sample_of <- function(formula) {
    design <- design_of(formula, data)
    call_inside("study.sample.read_sample", design$frame, design$outcomes, "treated", list())
  }
  formulas <- c(Surv(time, CNSR == 0) ~ 1, Surv(time, 1 - CNSR) ~ 1, Surv(time, !censored) ~ 1)
  for (formula in formulas) {
    expect_equal(as.vector(sample_of(formula)$observed[[1]]$event), study$died)
  }
  expect_equal(as.vector(sample_of(Surv(time, CNSR == 1) ~ 1)$observed[[1]]$event), data$CNSR)
})

test_that("a Surv column is an outcome, and the columns that made it are not covariates", {
  data <- transform(study[c("treated", "age", "time", "died")], years = time / 365.25)
  data$os <- survival::Surv(data$time, data$died + 1)
  design <- design_of(os ~ ., data, horizon = c(os = 5))
  expect_identical(design$covariates, list("age"))
  expect_identical(design$frame$os, study$time)
  expect_identical(events_of(os ~ age, data), study$died)
  expect_identical(design$outcomes[[1]]$arguments$horizon, 5)
  expect_refusal(design_of(os ~ age + died, data), "'died' is used in both")
  expect_refusal(design_of(age ~ os, data), "can only be an outcome")
  data$os <- survival::Surv(data$time, data$died, type = "left")
  expect_refusal(design_of(os ~ age, data), "Only right-censored")
})
