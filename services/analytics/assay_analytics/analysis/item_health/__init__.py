"""Which items need a second look."""
