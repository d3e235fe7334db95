"""Swapping the judge of many runs."""
