"""The record: one module for each group of tables, in SQL that SQLite and PostgreSQL both accept.

It holds what several services use. `migrations/versions` describes the tables, and docs/architecture.md their writers.
"""
