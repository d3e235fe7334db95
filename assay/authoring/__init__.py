"""Builds items from documents, by CREA-Eval's procedure. Start at `author.py`."""
