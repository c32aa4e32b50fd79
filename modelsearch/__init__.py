"""Find the best regression model for a table of data, and show the work."""
