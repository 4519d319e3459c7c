"""Numbers as people read them. Each kind of quantity has one function, so that it reads the same everywhere."""

import math


def significant(value: float, digits: int = 2) -> str:
    """Round to significant digits, with commas between thousands and no exponent unless the number is extreme."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "–"
    rounded = float(f"{value:.{digits - 1}e}")
    if rounded == 0 or not 1e-5 <= abs(rounded) < 1e9:
        return f"{rounded:g}"
    return decimal(rounded, max(digits - 1 - math.floor(math.log10(abs(rounded))), 0))


def decimal(value: float, decimals: int = 2) -> str:
    """Give so many decimals, with a typographic minus."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def whole(value: float) -> str:
    """Write a count."""
    return decimal(value, 0)


def with_error(value: float, error: float, decimals: int = 2) -> str:
    """Write an estimate and its standard error."""
    return f"{decimal(value, decimals)} ± {decimal(error, decimals)}"


def probability(value: float) -> str:
    """Give two decimals, but never claim certainty."""
    if math.isnan(value):
        return "–"
    if value < 0.005:
        return "<0.01"
    return ">0.99" if value >= 0.995 else f"{value:.2f}"


def percent(share: float, decimals: int = 0) -> str:
    """Write a share as a percentage, but never round it to none or all."""
    step = 0.01 / 10**decimals
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    return f">{1 - step:.{decimals}%}" if 1 - step / 2 <= share < 1 else f"{share:.{decimals}%}"


def span(low: float, high: float) -> str:
    """Write an interval."""
    return f"{significant(low)}–{significant(high)}"


def with_span(middle: float, low: float, high: float) -> str:
    """Write a number and its interval."""
    return f"{significant(middle)} ({span(low, high)})"


def share_span(mean: float, low: float, high: float) -> str:
    """Write a share and, unless that rounds to one number, its interval."""
    if percent(low) == percent(high):
        return percent(mean)
    return f"{percent(mean)} ({percent(low).rstrip('%')}–{percent(high)})"


def rate_unit(is_dated: bool) -> str:
    """Name the unit of rates."""
    return "per millennium" if is_dated else "per unit of branch length"


def duration_unit(is_dated: bool) -> str:
    """Name the unit of lifetimes and ages."""
    return "years" if is_dated else "units of branch length"
