"""Builds items from documents, by CREA-Eval's procedure."""
