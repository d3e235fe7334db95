"""Finds the answers that match a filter."""
