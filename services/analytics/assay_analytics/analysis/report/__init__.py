"""Builds a run's report from its frame. Start at `build.py`."""
