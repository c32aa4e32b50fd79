"""Gaps in the predictors: drawn several times for a fit, and filled with a best guess for a prediction."""
