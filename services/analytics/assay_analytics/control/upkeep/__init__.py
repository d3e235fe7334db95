"""Deleting, archiving and restoring runs."""
