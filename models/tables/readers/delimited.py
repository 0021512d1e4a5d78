"""Delimited text. We find the dialect and the layout; polars parses."""

import re
from functools import cache

import numpy as np
import polars as pl

from models.arrays import Ints
from models.tables.readers import dialect
from models.tables.readers.grid import Grid
from models.tables.readers.layout import Block, find_blocks
from models.tables.readers.numerals import MARK, NUMBER, Marks, tidied
from models.tables.readers.sheets import Body, ragged, sheet_of, sheets_of
from models.tables.reading import DECIMAL_MARKS, SEPARATORS, Reading
from models.tables.sheet import Sheet

LARGE_BYTES = 2**19
"""From here on it pays to try parsing numbers straight from the bytes."""

_TAIL_BYTES = 2**14
_CHUNK_BYTES = 2**20
_NEWLINE, _QUOTE = ord("\n"), ord('"')


def read(data: bytes, reading: Reading) -> list[Sheet]:
    data = dialect.as_utf8(data)
    separator = dialect.find_separator(data, reading.options)
    if separator == " ":
        data = dialect.without_alignment(data)
    sheets = _regular_sheet(data, separator, reading) if len(data) > LARGE_BYTES else []
    sheets = sheets or sheets_of(_grid(data, separator, reading), "", separator, reading.options)
    for sheet in sheets:
        sheet.assumed |= {"separator": name for name, sign in SEPARATORS.items() if sign == separator}
    return sheets


def _count(data: bytes, sign: str, start: int = 0) -> int:
    codes = np.frombuffer(data, np.uint8)
    chunks = (codes[at : at + _CHUNK_BYTES] for at in range(start, len(data), _CHUNK_BYTES))
    return sum(int(np.count_nonzero(chunk == ord(sign))) for chunk in chunks)


def _grid(data: bytes, separator: str, reading: Reading) -> Grid:
    reading.limits.check(reading.length, _count(data, "\n") - dialect.WINDOW_ROWS)
    data = _with_regular_quotes(data, separator)
    lines, widths = _records(data, separator)
    width = int(widths.max())
    reading.check_size(max(1, len(lines) - dialect.WINDOW_ROWS), width)
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    cells = pl.read_csv(data, has_header=False, separator=separator, schema=schema, missing_columns="insert")
    return Grid(cells, lines, widths)


def _with_regular_quotes(data: bytes, separator: str) -> bytes:
    """Quotes only around whole cells. A cell with a stray one, such as an inch mark, gets quoted itself."""
    if b'"' not in data:
        return data
    sign = re.escape(separator.encode())
    padding = b"" if separator == " " else b" *+"
    quoted, end = rb'"[^"]*+(?:""[^"]*+)*+"', rb"(?=[%b\n]|\r\n|\r?\Z)" % sign
    regular = re.compile(rb'(?:[^"]++|(?<![^%b\n])%b%b)*+' % (sign, quoted, end))
    cell = re.compile(rb"%b(%b)%b%b|[^%b\r\n]*+" % (padding, quoted, padding, end, sign))
    parts, done = [], 0
    while (stray := regular.match(data, done).end()) < len(data):  # type: ignore[union-attr]
        start = max(done, data.rfind(b"\n", done, stray) + 1, data.rfind(separator.encode(), done, stray) + 1)
        match = cell.match(data, start) or cell
        assert isinstance(match, re.Match)
        parts += [data[done:start], match[1] or b'"' + match[0].replace(b'"', b'""') + b'"']
        done = max(match.end(), stray + 1)
    return b"".join([*parts, data[done:]]) if parts else data


def _records(data: bytes, separator: str) -> tuple[Ints, Ints]:
    """The line that each record starts in, and its number of cells."""
    codes = np.frombuffer(data, np.uint8)
    end_lines, end_counts = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)]
    line = separators = 0
    quoted = False
    for at in range(0, len(codes), _CHUNK_BYTES):
        chunk = codes[at : at + _CHUNK_BYTES]
        signs = chunk[(chunk == _NEWLINE) | (chunk == ord(separator)) | (chunk == _QUOTE)]
        if len(signs):
            inside = np.logical_xor.accumulate(signs == _QUOTE) ^ quoted
            lines = line + np.cumsum(signs == _NEWLINE)
            counts = separators + np.cumsum((signs == ord(separator)) & ~inside)
            ends = (signs == _NEWLINE) & ~inside
            end_lines.append(lines[ends])
            end_counts.append(counts[ends])
            line, separators, quoted = lines[-1], counts[-1], inside[-1]
    records = sum(map(len, end_lines)) - data.endswith(b"\n")
    widths = np.diff(np.concatenate([*end_counts, [separators]])) + 1
    return np.concatenate(end_lines)[:records] + 1, widths[:records]


def _regular_sheet(data: bytes, separator: str, reading: Reading) -> list[Sheet]:
    """A large file whose two ends show one unbroken table, if every line between them bears that out."""
    top = dialect.top_lines(data)
    tail = data[-_TAIL_BYTES:].partition(b"\n")[2]
    grid = _grid(b"\n".join([*top, tail]), separator, reading)
    blocks = find_blocks(grid, reading.options.header_row)
    if len(blocks) != 1 or not _is_unbroken(grid, blocks[0], separator, len(top)):
        return []
    [block] = blocks
    [rows] = block.parts
    skipped = int(grid.lines[rows[0]]) - 1
    start = sum(len(line) + 1 for line in top[:skipped])
    length = _count(data, "\n", start) + (not data.endswith(b"\n")) - (len(grid.lines) - 1 - int(rows[-1]))
    reading.check_size(length, grid.cells.width)
    assert grid.widths is not None
    width = int(grid.widths[rows].max())
    kinds = grid.kinds[rows, :width]
    sample = grid.cells[rows]
    marks = Marks(DECIMAL_MARKS.get(reading.options.decimal or "", ""), separator)
    marks.columns = [sample.to_series(index) for index in np.flatnonzero(block.head.numeric).tolist()]
    mark = marks.chosen or "".join(marks.shown) or ("." if separator == "," else "")
    missing = sorted(
        {cell for row, column in np.argwhere(kinds == MARK).tolist() for cell in [sample[row, column]]}
    )
    numeric = [
        index
        for index in range(width)
        if np.isin(kinds[:, index], (0, NUMBER, MARK)).all()
        and not sample.to_series(index).str.contains(r":|\d[-/ ]\d|[.,].*[.,]").any()
    ]
    if not numeric or len(mark) > 1:
        return []

    def parse(numbers: list[int]) -> pl.DataFrame:
        schema = {str(index): pl.Float64 if index in numbers else pl.String for index in range(width)}
        return pl.read_csv(
            data, has_header=False, separator=separator, skip_lines=skipped, schema=schema,
            decimal_comma=mark == ",", null_values=missing if numbers and missing else None,
        )  # fmt: skip

    try:
        frame = parse(numeric)
    except pl.exceptions.PolarsError:
        return []
    surplus = frame.height - length
    frame = frame.head(length)
    texts = frame.select(pl.col(pl.String))
    if (
        surplus != len(grid.lines) - 1 - rows[-1]  # A cell holds a line break.
        or (mark != "." and _count(data, ".", start) != _occurrences(texts, "."))  # It may group thousands.
        or (frame[:, -1].has_nulls() and not _all_lines_full(data, start, frame, separator))
    ):
        return []
    as_text = cache(lambda: parse([]).head(length))

    def cells(index: int) -> pl.Series:
        return (as_text() if index in numeric else frame).select(tidied(pl.nth(index))).to_series()

    used = [index < width and frame[:, index].count() > 0 for index in range(grid.cells.width)]
    if any(block.head.names[width:]):
        return []
    lines = range(skipped + 1, skipped + 1 + length)
    sheet = sheet_of(
        grid, block, Body(lines, cells, used, {index: frame[:, index] for index in numeric}), marks
    )
    sheet.reread = lambda line: sheets_of(
        _grid(data, separator, reading), "", separator, reading.options, line
    )
    return [sheet]


def _is_unbroken(grid: Grid, block: Block, separator: str, top_lines: int) -> bool:
    rows = block.parts[0]
    return (
        len(block.parts) == 1
        and not block.left_out
        and len(rows) > 1
        and rows[-1] - rows[0] == len(rows) - 1
        and grid.lines[rows[0]] < top_lines < grid.lines[rows[-1]]
        and ragged(grid, block.head, rows, separator) is None
    )


def _occurrences(texts: pl.DataFrame, sign: str) -> int:
    return sum(int(cells.str.count_matches(sign, literal=True).sum()) for cells in texts)


def _all_lines_full(data: bytes, start: int, frame: pl.DataFrame, separator: str) -> bool:
    """No line is short or blank, which polars would fill with nulls."""
    signs = _count(data, separator, start) - _occurrences(frame.select(pl.col(pl.String)), separator)
    blank = frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
    return signs == frame.height * (frame.width - 1) and not blank
