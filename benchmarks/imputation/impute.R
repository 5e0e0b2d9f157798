# Impute x1 with mice, in each arm: Rscript impute.R FOLDER. It reads job.json and data.csv there.
folder <- commandArgs(trailingOnly = TRUE)[[1]]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
data <- read.csv(file.path(folder, "data.csv"))
set.seed(job$seed)

imputed <- matrix(data$x1, nrow(data), job$count)
for (arm in 0:1) {
  part <- data[data$z == arm, names(data) != "z"]
  # The usual predictors for a censored time are its event and the cumulative hazard.
  part$time <- mice::nelsonaalen(part, "time", "time_event")
  completed <- mice::complete(mice::mice(part, job$count, maxit = 1, printFlag = FALSE), "all")
  imputed[data$z == arm, ] <- vapply(completed, `[[`, part$time, "x1")
}
jsonlite::write_json(list(x1 = t(imputed)), file.path(folder, "result.json"), digits = NA)
