"""Models and runs, compared: paired tests, gates and leaderboards."""
