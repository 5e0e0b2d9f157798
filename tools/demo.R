# Does levamisole with fluorouracil lengthen life after surgery for colon cancer?
# Rscript tools/demo.R [PLOT]
library(survival)
library(mtcnnlstm)

plot_file <- c(commandArgs(trailingOnly = TRUE), "demo-effects.png")[[1]]
deaths <- subset(colon, etype == 2 & rx != "Lev")

fit <- fit_mtcnnlstm(
  Surv(time, status) ~ age + sex + obstruct + perfor + adhere + nodes + differ + extent + surg,
  data = deaths, treatment = "rx", treated = "Lev+5FU", horizon = 1826, seed = 1
)
print(fit)

cat("\nPredicted days of life gained within five years, across patients:\n")
print(summary(cate(fit)$time))

ggplot2::ggsave(plot_file, ggplot2::autoplot(fit), width = 7, height = 3, dpi = 150)
cat("\nThe plot is in", plot_file, "\n")
