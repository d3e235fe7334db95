"""Adaptive sampling as pure functions: the generator, analytics and replays share them."""
