# Rscript glm_speed.R DATA.csv...: for each file, one line with the median seconds that BranchGLM takes
# from a data frame, and then the AIC of its ten best logistic models.
if (!requireNamespace("BranchGLM", quietly = TRUE)) quit(status = 3)

library(BranchGLM)

search <- function(data) {
  VariableSelection(y ~ ., data = data, family = "binomial", link = "logit",
    type = "switch branch and bound", metric = "AIC", bestmodels = 10, showprogress = FALSE)
}

files <- commandArgs(trailingOnly = TRUE)
invisible(search(read.csv(files[1])[, c("x1", "x2", "x3", "x4", "x5", "y")]))
for (file in files) {
  data <- read.csv(file)
  times <- c()
  while (length(times) < 5 && sum(times) < 1) {
    start <- Sys.time()
    fit <- search(data)
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(median(times), sprintf("%.6f", fit$bestmetrics), "\n")
}
