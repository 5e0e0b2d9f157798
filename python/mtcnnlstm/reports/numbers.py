"""Numbers as a paper prints them."""

from typing import Any

import numpy as np


def rounded(error: float, *values: float) -> list[str]:
    """Write numbers to two significant digits of their standard error."""
    digits = int(np.clip(1 - np.floor(np.log10(error if 0 < error < np.inf else 1)), 0, 12))
    return [f"{round(float(value), digits) + 0.0:,.{digits}f}" for value in values]


def with_interval(row: Any) -> str:
    """Write a row's estimate and its limits."""
    estimate, low, high = rounded(row.std_error, row.estimate, row.conf_low, row.conf_high)
    return f"{estimate} ({'unbounded' if np.isinf(row.conf_high) else f'{low} to {high}'})"


def p_value_text(value: float) -> str:
    """Write a p-value."""
    return "<0.001" if value < 0.001 else f"{value:.{2 if value >= 0.1 else 3}f}"
