# This runs once, as R CMD INSTALL reads the package's code, and installs the Python core with it.
# A configure script would need Rtools on Windows. pkgload finds the core in the source tree.
if (identical(Sys.getenv("R_PACKAGE_NAME"), "mtcnnlstm")) {
  local({
    files <- file.path("python", list.files("python", recursive = TRUE))
    files <- files[startsWith(files, "python/mtcnnlstm/") & !grepl("__pycache__", files)]
    copies <- file.path(Sys.getenv("R_PACKAGE_DIR"), files)
    lapply(unique(dirname(copies)), dir.create, showWarnings = FALSE, recursive = TRUE)
    stopifnot(length(files) > 0, file.copy(files, copies, overwrite = TRUE))
  })
}
