"""How an amount of money is written, in tables and in messages. Assay knows no currency."""

import math

_MOST_DECIMALS = 12


def money(amount: float) -> str:
    """Two decimals, or three significant digits below 1, so that a small price never reads as free: 0.00004."""
    decimals = min(_MOST_DECIMALS, 2 - math.floor(math.log10(amount))) if 0 < amount < 1 else 2
    whole, _, fraction = f"{amount:,.{decimals}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}" if fraction else whole
