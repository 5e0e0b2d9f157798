test_that("the table has broom's columns, and the outcomes' own names in order", {
  effects <- ate(shared_fit())
  expect_contains(
    names(effects),
    c("outcome", "estimand", "estimate", "std.error", "conf.low", "conf.high", "p.value")
  )
  expect_identical(effects$outcome, c("total_cost", "visits", "time"))
  expect_lt(abs(effects$estimate[[1]] - 2), 3 * effects$std.error[[1]])
})

test_that("tidy(), coef() and confint() agree with ate()", {
  fit <- shared_fit()
  effects <- ate(fit, level = 0.8)
  expect_true(all(effects$conf.low > ate(fit)$conf.low))
  expect_identical(tidy(fit, conf.level = 0.8)[names(effects)], effects)
  expect_false("conf.low" %in% names(tidy(fit, conf.int = FALSE)))
  expect_identical(coef(fit), stats::setNames(effects$estimate, effects$outcome))
  expect_identical(
    confint(fit, "visits", level = 0.8),
    rbind(visits = c("10 %" = effects$conf.low[[2]], "90 %" = effects$conf.high[[2]]))
  )
  expect_refusal(confint(fit, "age"), "among the outcomes")
  expect_refusal(ate(fit, level = 95), "level")
})
