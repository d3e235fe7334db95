"""Runs a reply's code against an item's tests, under bubblewrap."""
