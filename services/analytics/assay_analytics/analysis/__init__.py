"""Read-only analytics: metrics, reports and comparisons.

`frame.py` holds a grading as arrays, `metrics/` computes on arrays, and each other package builds one kind of response.
"""
