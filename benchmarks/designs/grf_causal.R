# Write one draw of a design of grf's: Rscript grf_causal.R NAME ROWS SEED FILE
arguments <- commandArgs(trailingOnly = TRUE)
set.seed(as.integer(arguments[[3]]))
draw <- grf::generate_causal_data(as.integer(arguments[[2]]), p = 12, dgp = arguments[[1]])
colnames(draw$X) <- paste0("x", seq_len(ncol(draw$X)))
table <- data.frame(draw$X, z = draw$W, y = draw$Y, cate = draw$tau)
write.csv(table, arguments[[4]], row.names = FALSE)
