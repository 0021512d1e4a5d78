"""The report's tables: numbers as text that lines up, and where the intervals hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from training.job import HeldOut

_DIGITS, _MOST_DECIMALS = 4, 7
_THIRDS = ("Lowest third %", "Middle third %", "Highest third %")


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    is_numeric: bool


def laid_out(columns: Mapping[str, Sequence[Any]], spec: str = "") -> list[Column]:
    """`spec` formats every number, for a table whose rows are different quantities."""
    return [_column(header, list(cells), spec) for header, cells in columns.items()]


def _column(header: str, cells: list[Any], spec: str) -> Column:
    numbers = [float(cell) for cell in cells if _is_number(cell)]
    spec = spec or _format_spec([abs(number) for number in numbers if number and math.isfinite(number)])
    return Column(header, [_text(cell, spec) for cell in cells], bool(numbers))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)


def _format_spec(sizes: list[float]) -> str:
    """One count of decimals for a column, unless its numbers differ too much in size for that."""
    if not sizes:
        return "g"
    decimals = max(_DIGITS - 2 - math.floor(math.log10(min(sizes))), 0)
    # An R² of 0.99998 must not read as a perfect fit.
    while decimals < _MOST_DECIMALS and any(size < 1 == round(size, decimals) for size in sizes):
        decimals += 1
    while decimals and all(round(size, decimals - 1) == size for size in sizes):
        decimals -= 1
    too_long = decimals > _MOST_DECIMALS or max(sizes) * 10**decimals >= 10 ** (_DIGITS + 2)
    return f",.{_DIGITS + (max(sizes) >= 1e4) * 3}g" if too_long else f",.{decimals}f"


def _text(cell: Any, spec: str) -> str:
    if not _is_number(cell):
        return str(cell)
    return format(cell, "," if isinstance(cell, Integral) else spec).replace("-", "−")


def coverage(held_out: Sequence[HeldOut]) -> dict[str, list[Any]]:
    """An interval can hold on average, yet fail on one side or for the highest predictions."""
    rows = [
        _coverage(part) for part in held_out if part.low is not None and len(part.observed) >= len(_THIRDS)
    ]
    return {header: [row[header] for row in rows] for header in rows[0]} if rows else {}


def _coverage(part: HeldOut) -> dict[str, Any]:
    assert part.low is not None
    assert part.high is not None
    below, above = part.observed < part.low, part.observed > part.high
    inside = ~(below | above)
    thirds = np.array_split(inside[np.argsort(part.predicted, kind="stable")], len(_THIRDS))
    shares = {
        "Inside %": inside,
        "Below %": below,
        "Above %": above,
        **dict(zip(_THIRDS, thirds, strict=True)),
    }
    named = {"Target": part.target, "Held out": part.split, "Rows": len(inside)}
    return named | {header: round(100 * float(rows.mean()), 1) for header, rows in shares.items()}
