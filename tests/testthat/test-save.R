# Runs `code(...)` in a new R process that has this package.
in_new_process <- function(code, ..., env = character()) {
  environment(code) <- globalenv()
  callr::r(
    function(path, code, arguments) {
      if (dir.exists(file.path(path, "Meta"))) {
        library(mtcnnlstm, lib.loc = dirname(path))
      } else {
        getExportedValue("pkgload", "load_all")(path, helpers = FALSE, quiet = TRUE)
      }
      do.call(code, arguments)
    },
    list(getNamespaceInfo("mtcnnlstm", "path"), code, list(...)),
    env = c(callr::rcmd_safe_env(), env)
  )
}

test_that("in another process a restored fit tidies without Python, and predicts with it", {
  fit <- shared_fit()
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  restored <- in_new_process(function(path, new) {
    fit <- readRDS(path)
    list(
      utils::capture.output(fit), tidy(fit), glance(fit), reticulate::py_available(), cate(fit, new)
    )
  }, path, study[1:5, ])
  expect_equal(
    restored,
    list(utils::capture.output(fit), tidy(fit), glance(fit), FALSE, cate(fit, study[1:5, ]))
  )
})

test_that("a serialised fit holds no unused column", {
  bytes <- serialize(shared_fit(), NULL)
  expect_length(grepRaw("private-", bytes), 0)
  restored <- unserialize(bytes)
  expect_false("note" %in% names(augment(restored)))
  expect_identical(augment(restored, study), augment(shared_fit()))
})

test_that("a fit comes back from knitr's cache", {
  withr::local_dir(withr::local_tempdir())
  chunks <- c("```{r first, cache=TRUE}", "fit <- make()", "```", "`r cate(fit)$visits[[1]]`")
  knit <- function(make) knitr::knit(text = chunks, quiet = TRUE, envir = rlang::env(make = make))
  first <- knit(shared_fit)
  expect_identical(knit(function() stop("The cache was not used.")), first)
})

test_that("a saved file loads and predicts the same", {
  path <- withr::local_tempfile()
  save_mtcnnlstm(shared_fit(), path)
  loaded <- load_mtcnnlstm(path)
  expect_identical(ate(loaded), ate(shared_fit()))
  expect_identical(predict(loaded, study), predict(shared_fit(), study))
})

test_that("a fit from Python predicts in R by column name", {
  path <- withr::local_tempfile()
  python_fit()$save(path)
  loaded <- load_mtcnnlstm(path)
  expect_refusal(predict(loaded, study), "no column 'log(age)'")
  new <- cbind(study, "log(age)" = log(study$age))
  expect_equal(predict(loaded, new), predict(shared_fit(), study))
  expect_equal(predict(loaded, type = "survival"), predict(shared_fit(), type = "survival"))
})

test_that("a missing or damaged file is a clear error", {
  path <- withr::local_tempfile()
  expect_refusal(load_mtcnnlstm(path), "There is no file")
  writeBin(utils::head(shared_fit()$bytes, 500), path)
  expect_refusal(load_mtcnnlstm(path), "damaged")
})

test_that("without Python, errors and the report say what to do", {
  result <- in_new_process(function(fit) {
    list(error = tryCatch(cate(fit), error = identity), report = mtcnnlstm_sitrep())
  }, shared_fit(), env = c(RETICULATE_PYTHON = file.path(tempdir(), "no-python")))
  expect_s3_class(result$error, "mtcnnlstm_setup_error")
  expect_false(result$report$ready)
  expect_match(result$report$problems[[1]], "no-python")
})

test_that("a fit of format 1 predicts as it did, and its tables come from today's estimator", {
  expected <- utils::read.csv(test_path("saved", "format1.csv"))
  expect_warning(loaded <- load_mtcnnlstm(test_path("saved", "format1.mtcnnlstm")), "today's")
  restored <- readRDS(test_path("saved", "format1.rds"))
  expect_warning(effects <- ate(restored), "today's estimator")
  expect_equal(effects, ate(loaded))
  expect_false(isTRUE(all.equal(effects$estimate, restored$effects$estimate)))
  expect_equal(coef(restored), coef(loaded))
  expect_equal(glance(restored), glance(loaded))
  expect_equal(utils::capture.output(restored), utils::capture.output(loaded))
  for (fit in list(loaded, restored)) {
    expect_warning(predicted <- cate(fit, expected), "does not speak for 3 rows")
    expect_equal(predicted, expected[6:8], tolerance = 1e-4, ignore_attr = TRUE)
  }
})

test_that("without Python a fit of format 1 gives its own tables, marked as old", {
  local_mocked_bindings(bridge = function(call) abort_setup("No Python.", NULL))
  restored <- readRDS(test_path("saved", "format1.rds"))
  expect_output(print(restored), "These results are old")
  expect_warning(estimates <- coef(restored), "These results are old")
  expect_equal(unname(estimates), restored$effects$estimate)
})

test_that("a predictor scores new rows as the fit does, saves, and holds no rows", {
  fit <- shared_fit()
  path <- withr::local_tempfile()
  save_mtcnnlstm(predictor(fit), path)
  for (model in list(load_mtcnnlstm(path), unserialize(serialize(predictor(fit), NULL)))) {
    expect_s3_class(model, "mtcnnlstm_predictor")
    expect_identical(cate(model, study), cate(fit, study))
    expect_identical(predict(model, study), predict(fit, study))
    expect_identical(cate_interval(model, study[1:3, ]), cate_interval(fit, study[1:3, ]))
    expect_output(print(model), "with no rows")
    expect_error(ate(model), "A predictor has no ate", class = "mtcnnlstm_input_error")
  }
  cost <- writeBin(study$total_cost[!is.na(study$total_cost)][[1]], raw())
  expect_length(grepRaw(cost, serialize(predictor(fit), NULL), fixed = TRUE), 0)
  expect_length(grepRaw(cost, serialize(fit, NULL), fixed = TRUE), 1)
})
