"""Generalised linear models: what a response's distribution decides, and one fit."""
