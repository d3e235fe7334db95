"""Boards: standing tables of models by suites, built from summaries of their runs."""
