test_that("an effect is the treated prediction less the control one, row by row", {
  fit <- shared_fit()
  new <- study[c(9, 4), c("smoker", "stage", "age")]
  effects <- cate(fit, new)
  expect_identical(dimnames(effects), list(c("9", "4"), c("total_cost", "visits", "time")))
  expect_equal(effects, predict(fit, new, arm = "treated") - predict(fit, new, arm = "control"))
  expect_equal(cate(fit, new[2, ]), effects[2, ], tolerance = 1e-5)
})

test_that("predict() uses each row's own arm", {
  fit <- shared_fit()
  new <- study[study$treated == 1, ]
  expect_identical(predict(fit, new), predict(fit, new, arm = "treated"))
  expect_refusal(predict(fit, new[c("age", "stage", "smoker")]), "'treated'")
})

test_that("survival curves are long, with R's row numbers", {
  curves <- predict(shared_fit(), study[5:6, ], type = "survival", times = 3)
  expect_named(curves, c("row", "outcome", "time", "survival"))
  expect_identical(curves$row, 1:2)
  expect_identical(predict(shared_fit(), type = "survival", times = 3)$row, seq_len(nrow(study)))
})

test_that("augment() keeps the user's columns and adds the predictions", {
  fit <- shared_fit()
  expect_identical(augment(fit)[names(study)], study)
  expect_identical(augment(fit)$.cate_total_cost, cate(fit)$total_cost)
  new <- tibble::as_tibble(study[1:3, ])
  expect_identical(augment(fit, newdata = new)$.fitted_visits, predict(fit, new)$visits)
  expect_refusal(augment(fit, study[rev(seq_len(nrow(study))), ]), "in the same order")
})

test_that("mistakes in new data are errors", {
  fit <- shared_fit()
  expect_refusal(predict(fit, new_data = study), "Unknown argument: 'new_data'")
  expect_refusal(cate(fit, transform(study, stage = "final")), "has not seen")
  expect_refusal(cate(study), "result of `fit_mtcnnlstm()`")
})
