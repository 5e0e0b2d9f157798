brief_fit <- function(formula, data, treatment = "treated", ...) {
  fit_mtcnnlstm(
    formula, data, treatment, ...,
    seed = 1, control = mtcnnlstm_control(steps = 20), progress = FALSE
  )
}

stages <- c("middle", "late", "early")
trial <- transform(study,
  stage = factor(stage, stages), arm = factor(treated, 1:0, c("drug", "placebo"))
)
trial$os <- survival::Surv(trial$time, trial$died)
named_fit <- brief_fit(total_cost + os ~ age + stage, trial, "arm", treated = "drug")

test_that("live and restored fits keep the user's order of levels", {
  path <- withr::local_tempfile()
  save_mtcnnlstm(named_fit, path)
  for (fit in list(named_fit, load_mtcnnlstm(path), unserialize(serialize(named_fit, NULL)))) {
    differences <- group_differences(fit, "stage")
    expect_identical(as.character(differences$reference), rep("middle", 4))
    expect_equal(differences, group_differences(named_fit, "stage"))
    expect_identical(best_linear_projection(fit, "stage")$term[2:3], paste("stage:", stages[-1]))
    expect_identical(balance(fit)$covariate[-1], paste("stage:", stages))
  }
  values <- shap_values(named_fit, rows = 20, background = 3)
  plot <- autoplot(values, "dependence", covariate = "stage")
  expect_identical(ggplot2::layer_scales(plot, 1, 1)$x$get_limits(), stages)
})

test_that("a treatment whose treated arm is in doubt is refused", {
  expect_refusal(brief_fit(total_cost ~ age, trial, "arm"), "`treated=\"drug\"`")
  expect_refusal(brief_fit(total_cost ~ age, transform(study, treated = treated + 1)), "1 and 2")
  trial$arm <- haven::labelled(1 - trial$treated, c(Drug = 0, Placebo = 1))
  expect_refusal(brief_fit(total_cost ~ age, trial, "arm"), "`treated=\"Drug\"`")
  fit <- brief_fit(total_cost ~ age, trial, "arm", treated = "Drug")
  expect_output(print(ate(fit)), "treated is 'Drug', control is 'Placebo'")
  expect_equal(coef(fit)[[1]], 2, tolerance = 0.3)
  trial$ill <- haven::labelled(trial$died, c(Yes = 0, No = 1))
  expect_refusal(brief_fit(ill ~ age, trial), "'0 = Yes', '1 = No'")
})

test_that("printed results and plots name the arms", {
  arms <- "Treatment 'arm': treated is 'drug', control is 'placebo'"
  effects <- ate(named_fit)
  curves <- survival_curves(named_fit)
  for (table in list(effects, effects[1, 1:3], rbind(effects, effects), arm_means(named_fit))) {
    expect_output(print(table), arms, fixed = TRUE)
  }
  for (result in list(named_fit, effects, curves, balance(named_fit), cate_summary(named_fit))) {
    expect_match(autoplot(result)$labels$caption, arms, fixed = TRUE)
  }
  legend <- ggplot2::ggplot_build(autoplot(curves))$plot$scales$get_scales("fill")$get_labels()
  expect_identical(as.vector(legend), c("placebo (control)", "drug (treated)"))
  other <- with_arms(effects, list(treatment = "arm", control = "drug", treated = "placebo"))
  expect_no_match(capture_output(print(rbind(effects, other))), "placebo")
  expect_no_match(capture_output(print(rbind.data.frame(effects, other))), "placebo")
  expect_setequal(names(attributes(as.data.frame(effects))), c("names", "row.names", "class"))
})

test_that("19-digit identifiers stay apart", {
  start <- bit64::as.integer64("1700000000000000001")
  data <- transform(study, small = rep(1:100, 3), region = rep(0:2, each = 100))
  data$big <- start + data$small
  data$area <- start + data$region
  fit <- brief_fit(total_cost ~ age + factor(area), data, cluster = "big")
  small <- brief_fit(total_cost ~ age + factor(region), data, cluster = "small")
  expect_identical(as.data.frame(ate(fit)), as.data.frame(ate(small)))
  expect_output(print(fit), "cluster 'big' (100 clusters)", fixed = TRUE)
  groups <- ate(fit, by = "area")
  expect_identical(as.character(groups$area), as.character(start + 0:2))
  expect_identical(groups$estimate, ate(small, by = "region")$estimate)
  expect_identical(cate(fit, data[300, ]), cate(small, data[300, ]))
  expect_refusal(brief_fit(total_cost ~ big, data), "too long to tell apart")
  data$big <- 1.7e18 + 100 * data$small
  expect_refusal(brief_fit(total_cost ~ age, data, cluster = "big"), "as text")
})

test_that("Unicode forms are one label", {
  forms <- function(yes, no) ifelse(yes, c("trait\u00e9", "traite\u0301"), no)
  data <- transform(study, arm = forms(treated == 1, "autre"), ill = forms(died == 1, "no"))
  expect_identical(design_of(ill ~ age, data)$outcomes[[1]]$name, "Binary")
  fit <- brief_fit(total_cost ~ age, data, "arm", treated = "traite\u0301")
  expect_equal(glance(fit)$n.treated, sum(study$treated))
  expect_identical(labelled_code(haven::labelled(1, c("th\u00e9" = 2)), "the\u0301"), 2)
})

test_that("a trial needs no covariates, and its propensity may be a number", {
  fit <- brief_fit(total_cost ~ 1, study, propensity = 0.5)
  unadjusted <- stats::coef(stats::lm(total_cost ~ treated, study))[[2]]
  expect_equal(coef(fit)[[1]], unadjusted, tolerance = 0.02)
  expect_identical(unique(propensities(fit)$propensity), 0.5)
  path <- withr::local_tempfile()
  save_mtcnnlstm(fit, path)
  loaded <- load_mtcnnlstm(path)
  expect_identical(cate(loaded, data.frame(id = 1:2)), cate(fit, data.frame(other = 3:4)))
  expect_identical(nrow(augment(loaded)), nrow(study))
  expect_equal(ate(loaded, by = "stage", data = study), ate(fit, by = "stage"))
  expect_identical(nrow(balance(fit)), 0L)
  expect_refusal(autoplot(balance(fit)), "no covariates")
  expect_refusal(brief_fit(total_cost ~ 1, study, propensity = 50), "between 0 and 1, not 50")
})
