"""A matched column of a file -> a field's values, in the field's unit."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

import numpy as np

from models.arrays import Array, Floats
from models.errors import InputError, Problem
from models.tables import columns
from models.tables.fields import Field
from models.tables.matching import Match, option, unit_of, units_of
from models.tables.units import TIME, known_unit

# A comma before exactly three digits may group thousands, so it is left to be refused.
_WITH_UNIT = re.compile(r"([+-]?(?:\d+(?:\.\d+|,(?!\d{3}\b)\d+)?|\.\d+)(?:[eE][+-]?\d+)?)\s*(\D.{0,12})?")


def read(match: Match, field: Field) -> tuple[Array, Iterator[Problem]]:
    """The values, blank where a cell cannot be read, and the problem of each bad cell."""
    values, unread = _numbers(match, field) if field.kind == "number" else _words(match, field)
    return values, _one_a_row(chain(unread, columns.problems(values, field)))


def _one_a_row(problems: Iterator[Problem]) -> Iterator[Problem]:
    seen = set()
    for problem in problems:
        if problem.row not in seen:
            seen.add(problem.row)
            yield problem


def _words(match: Match, field: Field) -> tuple[Array, Iterator[Problem]]:
    texts = match.column.texts()
    values, unknown = columns.words(texts, set(texts), field)
    rows = (row for row, text in enumerate(texts if unknown else ()) if text in unknown)
    return values, (Problem(columns.unknown_word(texts[row], field), field.name, row + 1) for row in rows)


def _numbers(match: Match, field: Field) -> tuple[Floats, Iterator[Problem]]:
    column = match.column
    if field.quantity is TIME and not column.is_numeric and (seconds := column.seconds()) is not None:
        rows, texts = column.words()
        broken = (index for index in np.flatnonzero(np.isnan(seconds[rows])))
        unread = (
            Problem(f"must be a time, got {texts[at]!r:.60}", field.name, int(rows[at]) + 1) for at in broken
        )
        return _converted(seconds, "s", field), unread
    values = column.numbers()
    if field.unit_required and not match.unit and not np.isnan(values).all():
        choices = " or ".join(option(field, column, unit) for unit in units_of(field)[:2])
        raise InputError(f"the file gives no unit for {column.header!r}; state it with {choices}", field.name)
    values = _converted(values, match.unit, field)
    rows, texts = column.words()
    if len(rows):
        meaning = {text: _typed_number(text, match, field) for text in set(texts)}
        values = values.copy()
        values[rows] = [meaning[text] for text in texts]
    return values, (
        Problem(f"must be a number, got {texts[index]!r:.60}", field.name, int(rows[index]) + 1)
        for index in np.flatnonzero(np.isnan(values[rows]))
    )


def _typed_number(text: str, match: Match, field: Field) -> float:
    """A cell with its own unit (12 %, 250 MPa) or in full-width digits; NaN if it is neither."""
    parts = _WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", text))
    if not parts or re.search("[⁰¹²³⁴-⁹]", text[: parts.end(1)]):
        return np.nan
    unit = known_unit(parts[2]) if parts[2] else match.unit
    if unit not in units_of(field) and (parts[2] or field.unit_required):
        return np.nan
    return float(_converted(np.array(float(parts[1].replace(",", "."))), unit, field))


def _converted(values: Floats, unit: str, field: Field) -> Floats:
    return field.quantity.convert(values, unit, unit_of(field)) if field.quantity and unit else values
