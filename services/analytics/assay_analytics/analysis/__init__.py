"""Metrics, reports and comparisons. Nothing here writes."""
