test_that("the plot of effects draws the table", {
  drawn <- ggplot2::layer_data(autoplot(shared_fit(), level = 0.9))
  effects <- ate(shared_fit(), level = 0.9)
  expect_equal(
    drawn[order(drawn$PANEL), c("x", "xmin", "xmax")],
    effects[c("estimate", "conf.low", "conf.high")],
    ignore_attr = TRUE
  )
})

test_that("each panel of individual effects holds every row of its outcome", {
  drawn <- ggplot2::layer_data(autoplot(shared_fit(), type = "individual"))
  expect_equal(as.vector(tapply(drawn$count, drawn$PANEL, sum)), rep(nrow(study), 3))
  means <- tapply(drawn$x * drawn$count, drawn$PANEL, sum) / nrow(study)
  expect_equal(as.vector(means), unname(colMeans(cate(shared_fit()))), tolerance = 0.02)
  expect_refusal(autoplot(shared_fit(), type = "forest"), "must be one of")
})
