"""Rows in time order, and the predictors made from time."""
