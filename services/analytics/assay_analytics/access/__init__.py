"""Who may call the API, and for how much."""
