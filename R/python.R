# Finding and starting Python.

the <- new.env(parent = emptyenv())

python_versions <- ">=3.14,<3.15"

python_packages <- c(
  "tensorflow>=2.22",
  "numpy>=2.5,<2.6",
  "pandas>=3.1",
  "scipy>=1.18",
  "lightgbm>=4.7",
  "statsmodels>=0.15",
  "matplotlib>=3.11",
  "jinja2>=3.1",
  "tqdm>=4.70",
  "platformdirs>=4.16",
  "threadpoolctl>=3.8"
)

.onLoad <- function(libname, pkgname) {
  the$process <- Sys.getpid()
  reticulate::py_require(python_version = python_versions)
  require_packages(python_packages)
}

# Once Python runs, reticulate drops a whole request if it names a package that is there already.
require_packages <- function(packages) {
  if (reticulate::py_available()) {
    present <- package_name(reticulate::py_require()$packages)
    packages <- packages[!package_name(packages) %in% present]
  }
  if (length(packages) > 0) reticulate::py_require(packages)
}

package_name <- function(requirement) {
  tolower(sub("[^A-Za-z0-9._-].*", "", requirement))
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
  require_running_versions()
  reticulate::import_from_path("mtcnnlstm.r.bridge", system.file("python", package = "mtcnnlstm"))
}

# Python and NumPy are settled once any code has started reticulate.
require_running_versions <- function() {
  config <- reticulate::py_config()
  wanted <- c(paste0("Python", python_versions), grep("^numpy", python_packages, value = TRUE))
  running <- c(as.character(config$version), reticulate::import("numpy")$`__version__`)
  unsuited <- !mapply(satisfies, running, wanted)
  if (any(unsuited)) {
    rlang::abort(c(
      sprintf("It needs %s, and has %s.", wanted, running)[unsuited],
      if (isTRUE(config$ephemeral)) installing(wanted, config)
    ))
  }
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
