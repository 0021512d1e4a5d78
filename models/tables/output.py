"""Columns -> a CSV file or a workbook."""

import csv
import io
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from models.tables.table import Cells, listed
from models.tables.workbook_output import workbook

# Below this many cells, building a polars frame costs more than the writing.
_FEW_CELLS = 2_000
# What a spreadsheet would run (OWASP, "CSV Injection"). It may split at a semicolon or tab where we do not.
_FORMULA = re.compile(r'(^(?=[\t\r])|(?:^|[;\t\r\n])(?=[ "]*[=+\-@]))')
_HARMLESS = re.compile(r"-+|[+-]?(\d++[.,]?\d*+|[.,]\d+)([eE][+-]?\d+)?")


def render(columns: Mapping[str, Cells], format: Literal["csv", "xlsx"]) -> bytes:
    """The columns, all of one length, under their names."""
    return _csv(columns) if format == "csv" else workbook(columns)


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


def _inert(text: str) -> str:
    return text if _HARMLESS.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def _csv_cells(cells: Cells) -> Cells:
    """Numbers as they are; anything else as text that no spreadsheet runs."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
        return cells
    cells = listed(cells)
    spelled = {cell: _spelled(cell) for cell in set(cells)}
    return [spelled[cell] for cell in cells]


def _spelled(cell: Any) -> str | None:
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else _inert(str(cell)) or None


def _csv(columns: Mapping[str, Cells]) -> bytes:
    safe = [_csv_cells(cells) for cells in columns.values()]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    if sum(map(len, safe)) <= _FEW_CELLS:
        writer.writerows(zip(*map(listed, safe), strict=True))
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
