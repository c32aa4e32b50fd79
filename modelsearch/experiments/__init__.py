"""Designed experiments: recognising one, its standard analysis, and its response surface."""
