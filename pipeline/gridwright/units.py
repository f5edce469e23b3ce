"""Counts, sizes and durations as people say them."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(lines: Sequence[str], most: int = 10) -> list[str]:
    """The first lines of a list, and a line that counts any others."""
    return [*lines[:most], *[f"... and {len(lines) - most:,} more"] * (len(lines) > most)]


def to_one_digit(number: float) -> float:
    """Rounded to one significant digit."""
    return float(f"{number:.0e}")


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.0f} PB"


def duration_text(seconds: float) -> str:
    for unit, length in (("years", 365.25 * 86400), ("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def pace_text(rate: float | None, unit: str | None, seconds_left: float | None) -> str:
    if seconds_left is None:
        return ""
    left = f"{duration_text(seconds_left)} left"
    if rate is None:
        return left
    figure = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
    return f"{figure} {unit}/s, {left}"
