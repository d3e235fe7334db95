"""Drops the digits of plain data that the page never shows."""

from typing import Any


def shortened(value: Any) -> Any:
    """With five decimals, of which the page shows three. A figure that a second rounding could tip stays whole."""
    if isinstance(value, float):
        return round(value, 5) if round(value * 100_000) % 50 else value
    if isinstance(value, dict):
        return {name: shortened(one) for name, one in value.items()}
    return list(map(shortened, value)) if isinstance(value, list) else value
