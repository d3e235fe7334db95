"""Decides whether two quantities or formulas are equal, different, or unknown.

`verifier.py` is the entry point. `notation` normalises a text, `parsing` and `grammar` make a tree of it, and `shapes`
and `values` compare two trees. SymPy and Pint run only in a child process with limits: `process`, `worker`, `algebra`.
"""
