"""A Python function as a target: one that a file defines, or an object that a script hands over."""

from collections.abc import Callable
from typing import Any

Function = Callable[[list[dict[str, Any]]], object]

PYTHON_API = "python"
PREFIX = "python:"
"""Of a model's name, before MODULE:FUNCTION."""
