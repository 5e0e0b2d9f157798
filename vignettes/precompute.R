# Runs the vignettes' code and stores its output, so that building the package fits nothing.
#
#   Rscript vignettes/precompute.R [names]
#
# Each NAME.Rmd.orig becomes NAME.Rmd and figures/NAME-*.png. The package is loaded from this
# checkout. The data sets are read from the folder that MTCNNLSTM_DATA names.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
setwd(dirname(script))

known <- sub("[.]Rmd[.]orig$", "", list.files(pattern = "[.]Rmd[.]orig$"))
wanted <- sub("[.]Rmd([.]orig)?$", "", basename(commandArgs(trailingOnly = TRUE)))
if (!all(wanted %in% known)) {
  stop("The vignettes are: ", toString(known), call. = FALSE)
}

pkgload::load_all("..", export_all = FALSE, helpers = FALSE, attach_testthat = FALSE, quiet = TRUE)
options(width = 95, knitr.kable.NA = "", cli.num_colors = 1, cli.progress_show_after = Inf)

for (name in if (length(wanted) > 0) wanted else known) {
  started <- Sys.time()
  knitr::opts_chunk$set(
    collapse = TRUE, comment = "#>", error = FALSE, fig.cap = "",
    fig.path = sprintf("figures/%s-", name), fig.width = 7, fig.height = 3.5, dpi = 90
  )
  # knit() leaves a partial file if a chunk fails, so the stored one is replaced only at the end.
  draft <- tempfile(fileext = ".Rmd")
  knitr::knit(paste0(name, ".Rmd.orig"), draft, envir = new.env(), quiet = TRUE)
  writeLines(readLines(draft), paste0(name, ".Rmd"))
  message(sprintf("%s: %.0f s", name, difftime(Sys.time(), started, units = "secs")))
}
