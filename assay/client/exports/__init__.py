"""Scored answers as files."""
