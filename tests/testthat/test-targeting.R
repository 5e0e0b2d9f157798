test_that("groups, scores and support agree with each other", {
  fit <- shared_fit()
  groups <- cate_groups(fit, 2, outcomes = "total_cost")
  expect_equal(groups$group, 1:2)
  expect_equal(cate_groups_test(fit, 2, outcomes = "total_cost")$estimate, diff(groups$estimate))
  drawn <- ggplot2::layer_data(autoplot(groups))
  expect_equal(drawn[c("y", "ymin")], groups[c("estimate", "conf.low")], ignore_attr = TRUE)
  profile <- cate_groups_profile(fit, 2, outcomes = "total_cost")
  expect_equal(mean(profile$mean[profile$covariate == "log(age)"]), mean(log(study$age)))
  scores <- row_scores(fit, outcomes = "total_cost")
  expect_equal(scores$row, seq_len(nrow(study)))
  expect_equal(scores$score, scores$score.treated - scores$score.control)
  expect_equal(mean(scores$score), mean(groups$estimate), tolerance = 0.05)

  new <- data.frame(age = c(50, 450), stage = "late", smoker = 1, row.names = c("a", "b"))
  support <- covariate_support(predictor(fit), new)
  expect_equal(support["b", "covariate"], "log(age)")
  expect_equal(support$supported, c(TRUE, FALSE))
  expect_warning(cate(fit, new), "1 row of 2", class = "mtcnnlstm_overlap_warning")
})

test_that("a rule speaks in the user's terms, and survives both ways of saving", {
  data <- transform(
    study,
    arm = factor(ifelse(treated == 1, "drug", "usual"), c("usual", "drug")),
    total_cost = total_cost + 4 * treated * (log(age) - log(50))
  )
  fit <- fit_study(data, total_cost + Surv(time, died) ~ log(age) + stage, "arm")
  rule <- learn_policy(fit, c(total_cost = 1), cost = 2, depth = 1)
  expect_output(print(rule), "arm = drug if log(age) > ", fixed = TRUE)
  new <- data.frame(age = c(25, 75))
  expect_equal(predict(rule, new), c("usual", "drug"))
  value <- policy_value(rule)
  expect_equal(value$share.treated[[1]], mean(predict(rule, data) == "drug"))
  expect_true(all(value$conf.low[2:3] > 0))
  expect_true("log(age)" %in% ggplot2::layer_data(autoplot(rule), 3)$label)

  path <- withr::local_tempfile()
  save_mtcnnlstm(rule, path)
  for (again in list(load_mtcnnlstm(path), unserialize(serialize(rule, NULL)))) {
    expect_equal(predict(again, new), predict(rule, new))
    expect_equal(policy_value(again), value)
  }
  expect_refusal(ate(rule), "A rule has no ate()")

  given <- policy_value(fit, data$arm[rep(match("drug", data$arm), 300)], c(total_cost = 1))
  expect_equal(given$estimate[[2]], 0)
  expect_equal(given$estimate[[3]], ate(fit)$estimate[[1]], tolerance = 0.1)
  expect_refusal(policy_value(fit, rule), "call `policy_value(rule)`")
  expect_refusal(learn_policy(fit, 1), "each named once")
})

test_that("a rule without conditions predicts, and the curves draw their tables", {
  fit <- shared_fit()
  everybody <- learn_policy(fit, c(total_cost = 1))
  expect_equal(predict(everybody, study[1:3, "note", drop = FALSE]), c(1, 1, 1))
  expect_match(ggplot2::layer_data(autoplot(everybody), 3)$label, "treated = 1")
  budgets <- policy_budget(fit, c(total_cost = 1), budgets = c(0.3, 1))
  expect_true(all(budgets$share.treated <= budgets$budget + 1e-9))
  expect_equal(ggplot2::layer_data(autoplot(budgets), 2)$y, budgets$estimate)
  both <- policy_tradeoff(fit, c(total_cost = -1, time = 1), points = 2)
  drawn <- ggplot2::layer_data(autoplot(both), 4)
  expect_equal(c(rbind(drawn$x, drawn$y)), both$estimate)
})
