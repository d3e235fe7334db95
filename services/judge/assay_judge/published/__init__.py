"""Benchmarks' own scoring rules. Their faults are kept: to mend one would move a score off the published ones."""
