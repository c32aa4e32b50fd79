"""Results as documents. Nothing here computes a statistic."""
