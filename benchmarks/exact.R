# Rscript exact.R PACKAGE DATA.csv...: for each file, one line with the median seconds that the package
# takes from a data frame, and then its best subset of each size as 0s and 1s.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
if (!requireNamespace(package, quietly = TRUE)) quit(status = 3)

search <- switch(package,
  lmSubsets = function(data) lmSubsets::lmSubsets(y ~ ., data),
  leaps = function(data) leaps::regsubsets(y ~ ., data, nvmax = ncol(data) - 1, really.big = TRUE)
)
subsets <- switch(package,
  lmSubsets = function(fit) as.matrix(fit$subset[-1, -1]),
  leaps = function(fit) summary(fit)$which[, -1]
)

invisible(search(read.csv(arguments[2])[, c("x1", "x2", "x3", "y")]))
for (file in arguments[-1]) {
  data <- read.csv(file)
  times <- c()
  while (length(times) < 15 && sum(times) < 0.5) {
    start <- Sys.time()
    fit <- search(data)
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(median(times), apply(+subsets(fit), 1, paste, collapse = ""), "\n")
}
