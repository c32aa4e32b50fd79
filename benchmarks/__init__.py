"""Measurements behind docs/performance.md and docs/validation.md. Run each with `python -m`."""
