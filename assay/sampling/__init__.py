"""Adaptive sampling as pure functions, shared by the generator, analytics and `assay replay`.

A *sample* is the items that a sampled run asks of one model. `design.py` orders the items, `scheduler.py` decides
how many each round asks, and `estimation.py` estimates the full run's scores.
"""
