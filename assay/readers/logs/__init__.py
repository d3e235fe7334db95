"""Replies from the logs of other evaluation tools.

`finding` recognises the logs, each tool's module reads one into entries, and `rows` makes those rows of replies.
"""
