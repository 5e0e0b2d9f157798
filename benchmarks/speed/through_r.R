# Print the seconds that each fit takes from R: Rscript through_r.R PACKAGE FORMULA HORIZON FILE...
arguments <- commandArgs(trailingOnly = TRUE)
library(survival)
pkgload::load_all(arguments[[1]], export_all = FALSE, helpers = FALSE, quiet = TRUE)

for (file in arguments[-(1:3)]) {
  data <- read.csv(file)
  time <- system.time({
    fit <- fit_mtcnnlstm(
      as.formula(arguments[[2]]),
      data = data, treatment = "z", horizon = as.numeric(arguments[[3]]), seed = 1
    )
    ate(fit)
    cate(fit, data)
  })
  cat(time[["elapsed"]], "\n")
}
