"""Measurements behind docs/performance.md and docs/accuracy.md. Run each with `python -m`."""
