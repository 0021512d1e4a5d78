"""Cells from JSON or a query string -> the column of one field."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Array, Floats
from models.errors import InputError, Problem, suggestion
from models.tables.fields import Field

_TRUTH = {"true": 1.0, "yes": 1.0, "1": 1.0, "1.0": 1.0, "false": 0.0, "no": 0.0, "0": 0.0, "0.0": 0.0}


def numbers(cells: Sequence[Any], name: str) -> Floats:
    """NaN stands for null and for an empty text. `true` is not a number."""
    try:
        values = np.frombuffer(array("d", cells))
    except (TypeError, OverflowError):
        return np.array([_number(cell, name, row) for row, cell in enumerate(cells, 1)])
    # A boolean has passed as 0 or 1, so a long column needs a look only there.
    suspects = cells
    if len(cells) > 100:
        suspects = [cells[row] for row in np.flatnonzero((values == 0) | (values == 1)).tolist()]
    if bool in map(type, suspects):
        row = list(map(type, cells)).index(bool)
        _number(cells[row], name, row + 1)
    return values


def _number(cell: Any, name: str, row: int) -> float:
    if cell is None or cell == "":
        return math.nan
    try:
        if not isinstance(cell, bool):
            return float(cell)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"must be a number, got {cell!r:.60}", name, row)


def _words(cells: Sequence[Any], field: Field) -> Array:
    try:
        distinct = set(cells)
    except TypeError:
        row = next(row for row, cell in enumerate(cells, 1) if isinstance(cell, list | dict))
        raise InputError("must be a single value, not a list or an object", field.name, row) from None
    try:
        meaning = {cell: _word(cell, field) for cell in distinct}
    except KeyError as unknown:
        cell = unknown.args[0]
        known = field.choices or ("true", "false")
        message = f"must be one of {', '.join(known)}, got {cell!r:.60}; {suggestion(str(cell), known)}"
        raise InputError(message, field.name, cells.index(cell) + 1) from None
    return np.array([meaning[cell] for cell in cells], float if field.kind == "flag" else object)


def _word(cell: Any, field: Field) -> str | float:
    text = "" if cell is None or cell != cell else str(cell).strip()
    if field.kind == "text":
        return text
    if not text:
        return math.nan if field.kind == "flag" else ""
    word = field.spellings.get(text.lower(), text).lower()
    known = _TRUTH if field.kind == "flag" else {choice.lower(): choice for choice in field.choices}
    if word not in known:
        raise KeyError(cell)
    return known[word]


def column(cells: Sequence[Any], field: Field) -> Array:
    return numbers(cells, field.name) if field.kind == "number" else _words(cells, field)


def extent(values: Floats) -> tuple[float, float]:
    """The least and greatest value; NaN if there is a blank."""
    if len(values) == 1:  # Spares a one-row request two reductions for each field.
        value = values.item()
        return value, value
    return values.min(), values.max()


def check(values: Array, field: Field) -> None:
    """Refuse blanks in a required field, and what is physically impossible."""
    if field.kind in ("choice", "text"):
        blank = values == "" if field.required else np.zeros(0, bool)
    else:
        least, greatest = extent(values)
        if field.minimum <= least and greatest <= field.maximum and (least > 0 or not field.positive):
            return
        _check_bounds(values, field)
        blank = np.isnan(values) & field.required
    if blank.any():
        raise InputError.of(
            Problem("is required, but is empty, null or NaN", field.name, int(row) + 1)
            for row in np.flatnonzero(blank)
        )


def _check_bounds(values: Floats, field: Field) -> None:
    for broken, rule in (
        (np.isinf(values), "finite"),
        ((values <= 0) & field.positive, "above 0"),
        (values < field.minimum, f"at least {field.minimum:g} {field.unit}"),
        (values > field.maximum, f"at most {field.maximum:g} {field.unit}"),
    ):
        if broken.any():
            raise InputError.of(
                Problem(f"must be {rule.rstrip()}, got {values[row]:g}", field.name, int(row) + 1)
                for row in np.flatnonzero(broken)
            )
