# Write one draw of a survival design of grf's: Rscript grf_survival.R TYPE ROWS SEED FILE
# With ROWS = 0, write the design's average effect instead.
arguments <- commandArgs(trailingOnly = TRUE)
type <- arguments[[1]]
rows <- as.integer(arguments[[2]])
set.seed(as.integer(arguments[[3]]))

generate <- function(n, ...) grf::generate_causal_survival_data(n, p = 5, dgp = type, ...)

if (rows == 0) {
  # The rows of one call can share their Monte Carlo error, so average many small calls.
  table <- data.frame(time = mean(replicate(500, mean(generate(100, n.mc = 200)$cate))))
} else {
  # `cate` is the difference in the mean of min(T, Y.max), which is RMST up to Y.max.
  draw <- generate(rows)
  colnames(draw$X) <- paste0("x", seq_len(ncol(draw$X)))
  table <- data.frame(
    draw$X,
    z = draw$W, time = draw$Y, time_event = draw$D, cate = draw$cate, horizon = draw$Y.max
  )
}
write.csv(table, arguments[[4]], row.names = FALSE)
