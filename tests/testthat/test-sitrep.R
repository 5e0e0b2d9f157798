test_that("the report names the Python in use", {
  expect_output(report <- mtcnnlstm_sitrep(), "is ready")
  expect_identical(report$python, reticulate::py_config()$python)
})

test_that("a missing or outdated package comes with the command to install it", {
  local_mocked_bindings(python_packages = c("numpy>=1", "pandas>=1,<2", "not-installed>=1"))
  expect_output(report <- mtcnnlstm_sitrep(), 'pip install "pandas>=1,<2" "not-installed>=1"')
  expect_identical(report$packages$ok, c(TRUE, FALSE, FALSE))
  expect_false(report$ready)
})
