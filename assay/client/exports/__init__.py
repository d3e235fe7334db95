"""Scored answers as files."""

from assay.client.exports.files import format_of, opened, write_answers

__all__ = ["format_of", "opened", "write_answers"]
