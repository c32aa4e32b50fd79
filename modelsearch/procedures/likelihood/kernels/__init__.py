"""Compiled on first use, so a numeric response never waits for them."""
