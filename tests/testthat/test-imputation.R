skip_if_not_installed("mice")

incomplete <- study[setdiff(names(study), "note")]
incomplete$stage <- factor(incomplete$stage)
incomplete$age[seq(1, 300, 4)] <- NA
imputed <- mice::mice(incomplete, m = 3, printFlag = FALSE, seed = 1)
pooled <- fit_study(imputed)

test_that("pooled effects equal mice::pool() of the separate fits", {
  separate <- with(imputed, fit_mtcnnlstm(
    total_cost + counts(visits) + Surv(time, died) ~ log(age) + stage + smoker,
    treatment = "treated", horizon = 10, seed = 1, control = mtcnnlstm_control(steps = 100),
    progress = FALSE
  ))
  theirs <- summary(mice::pool(separate), "all", conf.int = TRUE)
  columns <- c("estimate", "std.error", "df", "fmi", "p.value", "conf.low", "conf.high")
  expect_equal(tidy(pooled)[columns], theirs[columns], ignore_attr = TRUE, tolerance = 1e-9)
})

test_that("a list is the same as a mids, and later columns come from each imputation", {
  tables <- mice::complete(imputed, "all")
  expect_identical(coef(fit_study(tables)), coef(pooled))
  by_smoker <- ate(pooled, by = "smoker", outcomes = "visits")
  expect_equal(by_smoker$rows[[2]], mean(vapply(tables, function(table) sum(table$smoker), 0)))
  restored <- unserialize(serialize(pooled, NULL))
  expect_identical(table_one(restored, "age", data = imputed), table_one(pooled, "age"))
  expect_identical(is.na(augment(pooled)$age), is.na(incomplete$age))
})

test_that("stacked imputations, and a list that holds the original, are refused", {
  expect_refusal(fit_study(mice::complete(imputed, "long")), "'.imp' numbers 3 imputations")
  expect_refusal(fit_study(mice::complete(imputed, "all", include = TRUE)), "without the original")
})
