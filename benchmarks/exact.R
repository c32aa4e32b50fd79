# Rscript exact.R DATA.csv: the seconds that leaps takes, then its best subset of each size as 0s and 1s.
data <- as.matrix(read.csv(commandArgs(trailingOnly = TRUE)[1]))
x <- data[, colnames(data) != "y"]
invisible(loadNamespace("leaps"))
time <- system.time(fit <- leaps::regsubsets(x, data[, "y"], nbest = 1, nvmax = ncol(x), really.big = TRUE))
cat(time[["elapsed"]], apply(+summary(fit)$which[, -1], 1, paste, collapse = ""), sep = "\n")
