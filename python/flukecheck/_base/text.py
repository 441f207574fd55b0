"""Numbers and names as text."""

import math

import numpy as np

_NAME_WIDTH = 48
_DIGITS_OF_A_DOUBLE = 17


def number(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits, with no exponent at ordinary sizes."""
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value) or not (value == 0 or 1e-4 <= abs(value) < 1e9):
        return f"{value:.{digits - 2}e}"
    if value == round(value) or abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".rstrip(".")


def number_against_limit(value: float | None, limit: float | None) -> str:
    """`value` with enough digits to show which side of `limit` it is on."""
    if value is None or limit is None or not math.isfinite(value):
        return number(value)
    for digits in range(3, _DIGITS_OF_A_DOUBLE):
        text = number(value, digits)
        if np.sign(float(text.replace(",", "")) - limit) == np.sign(value - limit):
            return text
    return number(value, _DIGITS_OF_A_DOUBLE)


def yes_or_no(flag: object) -> str:
    return "yes" if flag else "no"


def shortened(name: str, width: int = _NAME_WIDTH) -> str:
    """Keeps both ends, since names in a sweep tend to differ at the end."""
    kept = (width - 3) // 2
    return name if len(name) <= width else f"{name[:kept]}...{name[-kept:]}"
