"""Covariances, tests and the one route to an interval."""
