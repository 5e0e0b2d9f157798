outcome_types <- function(design) vapply(design$outcomes, `[[`, "", "name")

test_that("a bare outcome is binary or continuous by its values", {
  data <- transform(study,
    a = died == 1, b = factor(died, labels = c("well", "ill")), c = c("no", "Yes")[died + 1]
  )
  formula <- a + b + c + died + smoker + visits + log(age) + continuous(time) ~ stage
  design <- design_of(formula, data)
  expect_identical(outcome_types(design), rep(c("Binary", "Continuous"), c(5, 3)))
  expect_identical(design$frame[["log(age)"]], log(study$age))
})

test_that("markers pass on their settings", {
  chosen <- "zip"
  design <- design_of(counts(visits, chosen, exposure = age) + binary(died, event = 0) ~ stage)
  expect_identical(design$outcomes, list(
    core_object("Count", "visits", family = "zip", exposure = "age"),
    core_object("Binary", "died", event = 0)
  ))
  expect_refusal(design_of(counts(visits, offset = age) ~ stage), "The arguments of counts()")
})

test_that("status is read as survival::Surv() reads it", {
  for (status in list(study$died, study$died + 1, study$died == 1)) {
    design <- design_of(survival::Surv(time, event = status) ~ age, cbind(study, status))
    event <- design$frame[[design$outcomes[[1]]$arguments[[2]]]]
    expect_equal(as.numeric(event), survival::Surv(study$time, status)[, "status"])
  }
})

test_that("other kinds of censoring are refused", {
  expect_refusal(design_of(Surv(age, time, type = "interval2") ~ stage), "Only right-censored")
  expect_refusal(design_of(Surv(time, died, type = "left") ~ stage), "Only right-censored")
  expect_refusal(fit_study(transform(study, died = visits %% 3)), "Competing risks")
})

test_that("horizons go to their outcomes, in the outcome's units", {
  horizons <- function(...) lapply(design_of(...)$outcomes, function(x) x$arguments$horizon)
  formula <- Surv(time, died) + visits + Surv(age, died) ~ stage
  expect_identical(horizons(formula, horizon = 5), list(5, NULL, 5))
  expect_identical(horizons(formula, horizon = c(age = 60)), list(NULL, NULL, 60))
  expect_refusal(horizons(formula, horizon = c(5, 60)), "named after censored outcomes")
  expect_refusal(horizons(formula, horizon = c(tim = 5)), "named after censored outcomes")
  expect_refusal(horizons(visits ~ age, horizon = 5), "there is none")
  weeks <- transform(study, time = as.difftime(time, units = "weeks"))
  design <- design_of(Surv(time, died) ~ age, weeks, horizon = as.difftime(14, units = "days"))
  expect_identical(design$frame$time, study$time)
  expect_equal(design$outcomes[[1]]$arguments$horizon, 2)
})

test_that("the dot leaves out every column that has another role", {
  design <- design_of(
    log(age) + counts(visits, exposure = total_cost) + Surv(time, died) ~ .,
    roles = list(cluster = "note", weights = NULL)
  )
  expect_identical(design$covariates, list("stage", "smoker"))
})

test_that("the right side is reduced to its variables", {
  covariates <- function(formula) unlist(design_of(formula, study[1:5])$covariates)
  expect_identical(covariates(total_cost ~ . - age + log(age)), c("stage", "smoker", "log(age)"))
  expect_identical(covariates(total_cost ~ age * stage - age:stage - 1), c("age", "stage"))
  expect_identical(covariates(total_cost ~ (. - (age + stage))^2), "smoker")
  expect_identical(covariates(total_cost ~ poly(age, 2)), c("poly(age, 2).1", "poly(age, 2).2"))
  expect_refusal(covariates(total_cost ~ . - stagee), "Did you mean 'stage'?")
  expect_length(covariates(total_cost ~ 1), 0)
  expect_refusal(covariates(total_cost ~ age + (1 | stage)), "`cluster`")
  expect_refusal(covariates(total_cost ~ offset(age)), "exposure")
})

test_that("removing a term leaves the variables that lm() would use", {
  data <- study[1:5]
  formulas <- c(
    total_cost ~ age * stage - stage, total_cost ~ age + age:stage - age:stage,
    total_cost ~ age / stage - age, total_cost ~ smoker + age * stage - age * stage,
    total_cost ~ (age + log(age) + smoker)^2 - smoker, total_cost ~ age:stage - stage:age + smoker
  )
  for (formula in formulas) {
    used <- unique(unlist(strsplit(labels(stats::terms(formula)), ":")))
    expect_setequal(unlist(design_of(formula, data)$covariates), used)
  }
  expect_length(design_of(total_cost ~ .^2 - age, data)$covariates, 3)
  expect_length(design_of(total_cost ~ . + I(age^2) - age, data)$covariates, 3)
})

test_that("the special terms of survival models are refused, wherever they stand", {
  remedies <- c(
    "frailty(age)" = "`cluster`", "frailty.gamma(age)" = "`cluster`",
    "survival::cluster(age)" = "`cluster`", "stage:I(survival::frailty.t(age))" = "`cluster`",
    "strata(stage)" = "factor", "pspline(age)" = "variable itself",
    "ridge(age, theta = 1)" = "variable itself", "tt(age)" = "time-varying"
  )
  for (term in names(remedies)) {
    expect_refusal(design_of(stats::reformulate(term, "visits")), remedies[[term]])
  }
  data <- transform(study, frailty = age, grid = I(cbind(age, age)))
  expect_length(design_of(visits ~ log(frailty) + I(grid[, 1]), data)$covariates, 2)
})

test_that("a formula may have thousands of terms", {
  wide <- data.frame(study[c("treated", "visits")], matrix(0, nrow(study), 2000))
  expect_length(design_of(stats::reformulate(names(wide)[-1:-2], "visits"), wide)$covariates, 2000)
})

test_that("a column in two roles is found inside a term", {
  expect_refusal(design_of(visits ~ age:treated), "'treated' is used in both")
  expect_refusal(design_of(visits ~ I(age * treated)), "'treated' is used in both")
  expect_refusal(design_of(log(age) ~ sqrt(age)), "'age' is used in both")
  expect_refusal(design_of(Surv(time, died) ~ factor(died)), "'died' is used in both")
})

test_that("columns come from the data alone, and their names are never run", {
  outside <- study$age
  expect_refusal(design_of(visits ~ outside), "no column 'outside'")
  expect_refusal(design_of(visits ~ I(smoker * outside)), "no column 'outside'")
  data <- stats::setNames(study[c("treated", "visits", "age")], c("treated", "visits", "stop()"))
  expect_identical(design_of(visits ~ ., data)$frame[["stop()"]], study$age)
  expect_refusal(design_of(visits ~ age, cbind(study, age = 1)), "Several columns")
})

test_that("what would be misread is refused", {
  expect_refusal(design_of(visits + time - age ~ stage), "one outcome or several")
  expect_refusal(design_of(cbind(visits, time) ~ stage), "several columns")
  expect_refusal(suppressWarnings(design_of(log(age - 30) ~ stage)), "not a number")
})
