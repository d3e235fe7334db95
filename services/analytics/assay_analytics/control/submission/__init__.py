"""Checks what a user submits against the stored run, and stores it whole or not at all."""
