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

test_that("the advice suits a Python that reticulate manages, one without pip, and an Intel Mac", {
  expect_match(installing("pandas", list(ephemeral = TRUE), FALSE)[[2]], "^Restart R")
  expect_match(installing("pandas", list(python = "python"), FALSE)[[2]], "uv pip install")
  expect_match(intel_mac(c(sysname = "Darwin", machine = "x86_64")), "Intel")
  expect_null(intel_mac(c(sysname = "Darwin", machine = "arm64")))
})

test_that("a running Python or NumPy of the wrong version is named", {
  expect_no_error(require_running_versions())
  local_mocked_bindings(python_packages = "numpy>=1,<2")
  expect_error(require_running_versions(), "It needs numpy>=1,<2, and has 2")
  local_mocked_bindings(python_versions = ">=4")
  expect_error(require_running_versions(), "It needs Python>=4, and has 3")
})

test_that("once Python runs, only packages that it lacks are asked for", {
  bridge()
  asked <- NULL
  local_mocked_bindings(.package = "reticulate", py_require = function(packages) {
    if (missing(packages)) list(packages = c("NumPy", "scipy==1.15")) else asked <<- packages
  })
  require_packages(c("numpy>=1.26,<2.6", "pandas>=2.2", "scipy>=1.12"))
  expect_identical(asked, "pandas>=2.2")
})
