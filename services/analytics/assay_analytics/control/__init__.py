"""Everything that changes a run: submissions, overrides, labels, swaps and upkeep."""
