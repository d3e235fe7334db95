"""A run's record: the settings, models, judge and prompts that are needed to reproduce it."""
