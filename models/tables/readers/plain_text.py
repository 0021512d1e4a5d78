"""The quickest way, for CSV as programs write it: a line of names, then full lines with commas, no quotes."""

import re
from functools import cache, partial

import polars as pl

from models.tables.readers.layout import SUMMARY
from models.tables.readers.numerals import Marks, tidied
from models.tables.readers.text_column import TextColumn
from models.tables.readers.text_grid import count
from models.tables.reading import Reading
from models.tables.sheet import Column, Sheet

_NAME = rb'[A-Za-z][^\0-\x1f,;|"]*'
_FIRST_LINES = re.compile(rb"(%b(?:,%b)+)\r?\n([^\r\n;|\t]+)\r?\n" % (_NAME, _NAME))
_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")
_END_BYTES = 2**14
_MOST_BYTES = 2**24  # Beyond this, a failed try would cost more than a look at the layout.


def plain_sheet(data: bytes, reading: Reading) -> list[Sheet]:
    """The file's one table, or nothing if it is not that simple."""
    options = reading.options
    first_lines = _FIRST_LINES.match(data, 0, _END_BYTES)
    told = options.separator or options.decimal or options.header_row is not None
    if not first_lines or told or len(data) > _MOST_BYTES:
        return []
    names, numeric = (
        first_lines[1].split(b","),
        [_NUMBER.fullmatch(cell) for cell in first_lines[2].split(b",")],
    )
    last_line = data[-_END_BYTES:].removesuffix(b"\n").rpartition(b"\n")[2].decode(errors="replace")
    if len(names) != len(numeric) or not any(numeric) or b'"' in data or not _is_data(last_line, len(names)):
        return []
    rows = count(data, "\n") - data.endswith(b"\n")
    reading.check_size(rows, len(names))
    parse = partial(pl.read_csv, data, has_header=False, skip_lines=1, quote_char=None)
    schema = {str(index): pl.Float64 if number else pl.String for index, number in enumerate(numeric)}
    try:
        frame = parse(schema=schema)
    except pl.exceptions.PolarsError:
        return []
    if frame.to_series(-1).has_nulls():  # polars fills short and blank lines with nulls.
        return []
    as_text = cache(lambda: parse(schema=dict.fromkeys(schema, pl.String)))
    may_be_padded = cache(
        lambda: not data.isascii() or any(data.find(pad, first_lines.end(1)) >= 0 for pad in b" \t\0")
    )

    def cells(index: int) -> pl.Series:
        series = (as_text() if numeric[index] else frame).to_series(index)
        return tidied(series.to_frame()).to_series() if may_be_padded() else series

    marks = Marks(".", ",")
    columns: list[Column] = [
        TextColumn(
            name.decode().strip(), partial(cells, index), marks, parsed=column if numeric[index] else None
        )
        for index, (name, column) in enumerate(zip(names, frame, strict=True))
    ]
    assumed = {"header_row": 1, "decimal": "point", "separator": "comma"}
    return [Sheet("1", columns, rows, range(2, rows + 2), assumed=assumed)]


def _is_data(line: str, width: int) -> bool:
    cells = [cell.strip() for cell in line.split(",")]
    return len(cells) == width and bool(cells[-1]) and not SUMMARY.fullmatch(next(filter(None, cells)))
