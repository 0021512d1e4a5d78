"""Columns -> a CSV file or a workbook."""

import csv
import io
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from models.errors import InputError
from models.tables.table import Cells

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Below this many cells, building a polars frame costs more than the writing.
_FEW_CELLS = 2_000
# What a spreadsheet would run (OWASP, "CSV Injection"). It may split at a semicolon or tab where we do not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")
_HARMLESS = re.compile(r"-+|[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def render(columns: Mapping[str, Cells], format: Literal["csv", "xlsx"]) -> bytes:
    """The columns, all of one length, under their names."""
    return _csv(columns) if format == "csv" else _workbook(columns)


def write_whole(path: Path, content: bytes) -> None:
    """Replaces `path` only once the new file is complete, keeping its permissions and any link to it."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        path.write_bytes(content)
        return
    path = path.resolve()
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.touch(path.stat().st_mode if path.exists() else 0o666)
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _listed(cells: Cells) -> list[Any]:
    return cells.tolist() if isinstance(cells, np.ndarray) else cells


def _inert(text: str) -> str:
    return text if _HARMLESS.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def _csv_cells(cells: Cells) -> Cells:
    """Numbers as they are; anything else as text that no spreadsheet runs."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        return cells
    listed = _listed(cells)
    spelled = {cell: _spelled(cell) for cell in set(listed)}
    return [spelled[cell] for cell in listed]


def _spelled(cell: Any) -> str | None:
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else _inert(str(cell)) or None


def _csv(columns: Mapping[str, Cells]) -> bytes:
    safe = [_csv_cells(cells) for cells in columns.values()]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    if sum(map(len, safe)) <= _FEW_CELLS:
        writer.writerows(zip(*map(_listed, safe), strict=True))
        content = text.getvalue().encode(errors="replace")
    else:
        import polars as pl

        file = io.BytesIO()
        file.write(text.getvalue().encode(errors="replace"))
        frame = pl.DataFrame({str(index): cells for index, cells in enumerate(safe)})
        frame.write_csv(file, include_header=False, line_terminator="\r\n")
        content = file.getvalue()
    # Without the mark, Excel reads UTF-8 as the local code page.
    return content if content.isascii() else b"\xef\xbb\xbf" + content


def _workbook(columns: Mapping[str, Cells]) -> bytes:
    import xlsxwriter

    rows = max(map(len, columns.values()), default=0)
    if rows >= _SHEET_ROWS or len(columns) > _SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {_SHEET_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} columns, but the answer has "
            f"{rows:,} of {len(columns):,}; ask for csv or json",
            "format",
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Results")
        sheet.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        for index, name in enumerate(columns):
            sheet.set_column(index, index, min(max(len(name) + 2, 12), 40))
            sheet.write_string(0, index, name, bold)
        # Never `sheet.write`, which makes formulas and links of text.
        writers = {str: sheet.write_string, bool: sheet.write_boolean}
        for row, cells in enumerate(zip(*map(_listed, columns.values()), strict=True), 1):
            for index, cell in enumerate(cells):
                if cell != "" and writers.get(type(cell), sheet.write_number)(row, index, cell):
                    message = f"is longer than the {_CELL_CHARACTERS:,} characters of a cell; ask for csv"
                    raise InputError(message, list(columns)[index], row)
    return file.getvalue()
