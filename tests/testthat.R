library(testthat)
library(mtcnnlstm)

test_check("mtcnnlstm")
