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

# The first layer that has a `column` for each of so many rows.
drawn <- function(plot, column, rows) {
  layers <- ggplot2::ggplot_build(plot)$data
  Filter(function(layer) column %in% names(layer) && nrow(layer) == rows, layers)[[1]]
}

fill_of <- function(plot, arm) {
  ggplot2::ggplot_build(plot)$plot$scales$get_scales("fill")$map(arm)
}

test_that("plots of intervals draw their tables' limits, in each outcome's panel", {
  fit <- shared_fit()
  projection <- best_linear_projection(fit)
  tables <- list(
    ate(fit, by = "smoker"), misclassification_sensitivity(fit), confounding_sensitivity(fit),
    subgroup_effects(fit), projection[projection$term != "(Intercept)", ]
  )
  for (table in tables) {
    layer <- drawn(autoplot(table), "xmin", nrow(table))
    expect_equal(layer[c("x", "xmin", "xmax")], table[c("estimate", "conf.low", "conf.high")],
      ignore_attr = TRUE
    )
    expect_identical(fit$outcomes[layer$PANEL], table$outcome)
  }
  for (table in list(toc(fit), cate_interval(fit, study[1:5, ]))) {
    expect_equal(drawn(autoplot(table), "ymax", nrow(table))$ymax, table$conf.high)
  }
})

test_that("a forest has each row's name on its left, and its numbers on its right", {
  table <- subgroup_effects(shared_fit(), "stage", outcomes = "visits")
  left <- ggplot2::get_guide_data(autoplot(table), "y")
  expect_identical(left$.label, sprintf("%s (n = %d)", table$subgroup, table$rows))
  expect_equal(left$.value, ggplot2::layer_data(autoplot(table))$y)
  expect_identical(ggplot2::get_guide_data(autoplot(table), "y.sec")$.label, table$text)
})

test_that("each arm has its own band, numbers at risk and propensities", {
  curves <- survival_curves(shared_fit())
  plot <- autoplot(curves)
  counts <- numbers_at_risk(shared_fit())
  bands <- drawn(plot, "ymax", nrow(curves) + 2)
  numbers <- drawn(plot, "label", nrow(counts))
  axis <- ggplot2::get_guide_data(plot, "y")
  chances <- propensities(shared_fit())
  bars <- ggplot2::layer_data(autoplot(chances))
  for (arm in c("control", "treated")) {
    band <- bands$ymax[bands$fill == fill_of(plot, arm)]
    expect_equal(band, c(1, curves$conf.high[curves$arm == arm]))
    line <- numbers[numbers$y == axis$.value[grepl(arm, axis$.label)], ]
    expect_equal(cbind(line$x, as.numeric(line$label)), as.matrix(counts[counts$arm == arm, 3:4]),
      ignore_attr = TRUE
    )
    expected <- table(cut(chances$propensity[chances$arm == arm], seq(0, 1, 0.02)))
    expect_equal(abs(bars$count[bars$fill == fill_of(autoplot(chances), arm)]), as.vector(expected))
  }
})

test_that("plots of checks draw their tables", {
  gaps <- balance(shared_fit())
  points <- ggplot2::layer_data(autoplot(gaps), 2)
  rows <- match(ggplot2::get_guide_data(autoplot(gaps), "y")$.label[points$y], gaps$covariate)
  expect_equal(points$x, abs(ifelse(points$shape == 1, gaps$before[rows], gaps$after[rows])))
  counts <- rootogram(shared_fit())
  bars <- ggplot2::layer_data(autoplot(counts))
  expect_equal(cbind(bars$ymax, bars$ymax - bars$ymin)^2, cbind(counts$expected, counts$observed))
})
