# Finding and starting Python.

the <- new.env(parent = emptyenv())

python_versions <- ">=3.10,<3.14"

python_packages <- c(
  "tensorflow>=2.18",
  "numpy>=1.26,<2.6",
  "pandas>=2.2",
  "scipy>=1.12",
  "lightgbm>=4.3",
  "statsmodels>=0.14",
  "matplotlib>=3.8",
  "jinja2>=3.1",
  "tqdm>=4.60",
  "platformdirs>=3",
  "threadpoolctl>=3.5"
)

.onLoad <- function(libname, pkgname) {
  the$process <- Sys.getpid()
  reticulate::py_require(python_packages, python_version = python_versions)
}

# The core's bridge module, imported on first need.
bridge <- function(call = caller_env()) {
  if (Sys.getpid() != the$process) {
    abort_mtcnnlstm(
      c(
        "TensorFlow hangs in forked workers, such as those of `mclapply()`.",
        i = "Use socket workers: `future::plan(\"multisession\")` or `parallel::makeCluster()`."
      ),
      "mtcnnlstm_fork_error", call
    )
  }
  if (is.null(the$bridge)) {
    the$bridge <- tryCatch(import_bridge(), error = function(error) {
      abort_setup(conditionMessage(error), call)
    })
  }
  the$bridge
}

import_bridge <- function() {
  reticulate::import_from_path("mtcnnlstm.r.bridge", system.file("python", package = "mtcnnlstm"))
}

abort_setup <- function(cause, call) {
  python <- if (reticulate::py_available()) reticulate::py_exe() else "Python"
  abort_mtcnnlstm(
    c(
      sprintf("%s could not load what mtcnnlstm needs.", python),
      x = cause,
      i = "Run `mtcnnlstm_sitrep()` to see what is missing, and how to install it."
    ),
    "mtcnnlstm_setup_error", call
  )
}
