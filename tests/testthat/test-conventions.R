test_that("update() and formula() work as for glm(), and write out the dot", {
  data <- study[c("total_cost", "treated", "age", "stage", "note")]
  fit <- fit_mtcnnlstm(total_cost ~ . - note, data, "treated", seed = 1, progress = FALSE)
  expect_equal(formula(fit), total_cost ~ age + stage)
  smaller <- update(fit, . ~ . - stage, seed = 2)
  direct <- fit_mtcnnlstm(total_cost ~ age, data, "treated", seed = 2, progress = FALSE)
  expect_identical(coef(smaller), coef(direct))
  path <- withr::local_tempfile()
  save_mtcnnlstm(fit, path)
  expect_equal(formula(load_mtcnnlstm(path)), formula(fit), ignore_attr = TRUE)

  # do.call() writes the data into the call, and the formula's environment has it too.
  called <- do.call(fit_mtcnnlstm, list(total_cost ~ age, data, "treated", progress = FALSE))
  expect_length(grepRaw("private-", serialize(called, NULL), fixed = TRUE), 0)
  expect_identical(coef(update(called, seed = 2)), coef(direct))
})

test_that("tidy() has broom's columns, ignores other packages' arguments and refuses slips", {
  fit <- shared_fit()
  table <- tidy(fit, conf.int = FALSE, effects = "fixed", parametric = TRUE)
  expect_identical(table$term, names(coef(fit)))
  expect_equal(table$statistic, table$estimate / table$std.error)
  expect_null(table[["conf.low"]])
  expect_identical(
    tidy(fit, by = "stage", horizon = c(5, 10))$term,
    rownames(vcov(fit, by = "stage", horizon = c(5, 10)))
  )
  ratio <- tidy(fit, contrast = "ratio", outcomes = "visits")
  expect_equal(2 * pnorm(-abs(ratio$statistic)), ratio$p.value, tolerance = 0.01)
  expect_refusal(tidy(fit, tagret = "treated"), "Unknown argument: 'tagret'")
})

test_that("modelsummary() sets a fit beside a regression", {
  skip_if_not_installed("modelsummary")
  fit <- shared_fit()
  table <- modelsummary::modelsummary(
    list(ours = fit, lm = lm(total_cost ~ treated, study)),
    output = "data.frame", statistic = "conf.int", conf_level = 0.9
  )
  effect <- ate(fit, level = 0.9)[2, ]
  expect_identical(
    table$ours[table$term == "visits"],
    with(effect, c(sprintf("%.3f", estimate), sprintf("[%.3f, %.3f]", conf.low, conf.high)))
  )
  expect_identical(table$ours[table$term == "Num.Obs."], "300")
})

test_that("any tables of effects stack, and each row says what it is", {
  fit <- shared_fit()
  stack <- rbind(
    rbind(ate(fit), ate(fit, by = "stage", outcomes = "visits")),
    ate(fit, target = "treated", contrast = "ratio", estimand = "risk", outcomes = "time"),
    cate_groups(fit, 2, outcomes = "visits")
  )
  expect_identical(stack$contrast, replace(rep("difference", 9), 7, "ratio"))
  expect_identical(stack$target, replace(rep("all", 9), 7, "treated"))
  expect_identical(stack$horizon, replace(rep(NA, 9), c(3, 7), 10))
  expect_identical(stack$subgroup[3:5], c(NA, "stage: early", "stage: late"))
  expect_identical(stack$estimate[1:3], unname(coef(fit)))
})

test_that("plot() draws what autoplot() makes", {
  withr::local_pdf(NULL)
  for (object in list(shared_fit(), ate(shared_fit(), by = "stage"), balance(shared_fit()))) {
    expect_identical(ggplot2::layer_data(plot(object), 1), ggplot2::layer_data(autoplot(object), 1))
  }
})

test_that("haven's variable labels, and the user's, reach tables and figures", {
  skip_if_not_installed("haven")
  data <- study
  data$total_cost <- haven::labelled(data$total_cost, label = "Cost")
  attr(data$stage, "label") <- "Tumour {stage}"
  fit <- fit_study(
    data, total_cost + counts(visits) + Surv(time, died) ~ age + factor(stage),
    labels = c(time = "Death", age = "Age"), units = c(time = "years", total_cost = "euros")
  )
  path <- withr::local_tempfile()
  save_mtcnnlstm(fit, path)
  expect_identical(levels(autoplot(ate(load_mtcnnlstm(path))[-2, ])$data$.panel), c(
    "Cost: difference in mean (euros)", "Death: difference in RMST up to 10 years"
  ))
  expect_identical(table_one(fit)[1:2, 1], c("Age, mean (SD)", "Tumour {stage}: early, n (%)"))
  expect_identical(effect_table(fit)$Outcome, c("Cost", "visits", "Death"))
})

test_that("gt and flextable take the tables, and the report is written", {
  skip_if_not_installed("gt")
  skip_if_not_installed("flextable")
  for (table in list(table_one(shared_fit()), effect_table(shared_fit()))) {
    expect_match(as.character(gt::as_raw_html(gt::gt(table), FALSE)), table[[3]][[1]], fixed = TRUE)
    expect_identical(flextable::flextable(table)$body$dataset[[3]], table[[3]])
  }
  path <- write_report(shared_fit(), withr::local_tempfile(fileext = ".html"), by = "stage")
  page <- paste(readLines(path, warn = FALSE), collapse = " ")
  expect_match(page, paste("R", getRversion()), fixed = TRUE)
  expect_no_match(page, "private-", fixed = TRUE)
})

test_that("numbers at risk are survfit()'s", {
  skip_if_not_installed("survival")
  ours <- numbers_at_risk(shared_fit())
  curves <- survival::survfit(survival::Surv(time, died) ~ treated, study)
  expect_equal(ours$at.risk, summary(curves, unique(ours$time))$n.risk)
})

test_that("grf's verb of the same name works beside ours, in either order of attaching", {
  skip_if_not_installed("grf")
  withr::local_package("grf")
  found <- get("best_linear_projection", globalenv())
  expect_identical(found(shared_fit(), "age")$term[1:2], c("(Intercept)", "age"))
  x <- as.matrix(study["age"])
  forest <- grf::causal_forest(x, study$total_cost, study$treated, num.trees = 100)
  expect_identical(found(forest, A = x), grf::best_linear_projection(forest, x))
})
