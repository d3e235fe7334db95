"""Answers that take several calls."""
