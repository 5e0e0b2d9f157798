#' Report which Python is in use, and what is missing
#'
#' reticulate installs what the package needs into an environment of its own, unless it finds a
#' Python that you have chosen, for example with `RETICULATE_PYTHON`. It installs nothing there.
#'
#' @return Invisibly, a list: `python` (its path), `version`, `packages` (a data frame of each
#'   `requirement`, the `installed` version, and whether it is `ok`), `problems` and `ready`.
#' @examples
#' mtcnnlstm_sitrep()
#' @export
mtcnnlstm_sitrep <- function() {
  config <- tryCatch(reticulate::py_config(), error = identity)
  if (inherits(config, "error")) {
    report <- list(problems = c(
      paste("Python did not start:", conditionMessage(config)),
      intel_mac() %||% "Set RETICULATE_PYTHON to the path of a Python, and restart R."
    ))
  } else {
    report <- inspect_python(config)
    writeLines(sprintf("Python %s at %s", report$version, report$python))
    writeLines(c(sprintf("Chosen by: %s", config$forced), ""))
    print(report$packages, row.names = FALSE, right = FALSE)
  }
  report$ready <- length(report$problems) == 0
  writeLines(c("", if (report$ready) "mtcnnlstm is ready." else report$problems))
  invisible(report)
}

inspect_python <- function(config) {
  version <- as.character(config$version)
  metadata <- reticulate::import("importlib.metadata")
  # A module may come from several distributions, such as tensorflow and tensorflow-cpu.
  version_of <- function(name) {
    quietly(metadata$version(name)) %||% quietly(metadata$version(paste0(name, "-cpu"))) %||%
      NA_character_
  }
  installed <- vapply(package_name(python_packages), version_of, "")
  ok <- mapply(satisfies, installed, python_packages)
  problems <- if (!satisfies(version, python_versions)) {
    sprintf("Python must be %s. Set RETICULATE_PYTHON to another, and restart R.", python_versions)
  } else if (!all(ok)) {
    intel_mac() %||% installing(python_packages[!ok], config, !is.na(version_of("pip")))
  } else {
    import_problems()
  }
  packages <- data.frame(requirement = python_packages, installed, ok, row.names = NULL)
  list(python = config$python, version = version, packages = packages, problems = problems)
}

installing <- function(packages, config, has_pip) {
  if (isTRUE(config$ephemeral)) {
    return(c(
      "reticulate manages this Python, and it started before mtcnnlstm could ask for its packages.",
      "Restart R, and call library(mtcnnlstm) before anything else that uses Python."
    ))
  }
  command <- if (has_pip) "%s -m pip install %s" else "uv pip install --python %s %s"
  wanted <- paste(dQuote(packages, FALSE), collapse = " ")
  c(
    "Install what is missing or has the wrong version, and restart R:",
    paste0("  ", sprintf(command, shQuote(config$python), wanted))
  )
}

intel_mac <- function(system = Sys.info()) {
  if (system[["sysname"]] == "Darwin" && system[["machine"]] == "x86_64") {
    "TensorFlow has no build for Intel Macs. On Apple silicon, install R's arm64 build."
  }
}

import_problems <- function() {
  # The core imports TensorFlow on first need, with its log noise turned off.
  tryCatch(
    {
      call_core("import_engine")
      character()
    },
    error = conditionMessage
  )
}

satisfies <- function(version, requirement) {
  if (is.na(version)) {
    return(FALSE)
  }
  release <- numeric_version(regmatches(version, regexpr("^[0-9]+(\\.[0-9]+)*", version)))
  bounds <- regmatches(requirement, gregexpr("(>=|<)[0-9.]+", requirement))[[1]]
  limits <- numeric_version(sub("^[<>=]+", "", bounds))
  all(ifelse(startsWith(bounds, "<"), release < limits, release >= limits))
}
