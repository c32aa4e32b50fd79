"""The method written plainly with pandas and statsmodels: one refit per step, and no code of the product."""
