"""Benchmarks by name. A `definition` says where the files are, `files` finds them, and `loading` reads them."""
