"""The one predictor: an equation, the columns that it reads, and its forecasts."""
