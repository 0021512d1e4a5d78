"""Columns -> a CSV file or a workbook."""

import codecs
import csv
import io
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from models.tables.table import Cells, listed
from models.tables.workbook_output import workbook

if TYPE_CHECKING:
    import polars as pl

# Below this many cells, building a polars frame costs more than the writing.
_FEW_CELLS = 400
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


def _spelled(cell: Any) -> str | None:
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else _inert(str(cell)) or None


def _python_cells(cells: Cells) -> list[Any]:
    numbers = isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu"
    return listed(cells) if numbers else list(map(_spelled, listed(cells)))


def _polars_cells(cells: Cells) -> "pl.Series":
    import polars as pl

    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
        return pl.Series(cells)
    cells = listed(cells)
    spelled = {cell: _spelled(cell) for cell in set(cells)}
    if len(spelled) == 1:
        return pl.Series(list(spelled.values()), dtype=pl.String).new_from_index(0, len(cells))
    return pl.Series(list(map(spelled.__getitem__, cells)), dtype=pl.String)


def _csv(columns: Mapping[str, Cells]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    few = sum(map(len, columns.values())) <= _FEW_CELLS
    if few:
        writer.writerows(zip(*map(_python_cells, columns.values()), strict=True))
    file = io.BytesIO()
    file.write(text.getvalue().encode(errors="replace"))
    if not few:
        import polars as pl

        frame = pl.DataFrame([_polars_cells(cells).alias(name) for name, cells in columns.items()])
        frame.write_csv(file, include_header=False, line_terminator="\r\n")
    content = file.getvalue()
    # Without the mark, Excel reads UTF-8 as the local code page.
    return content if content.isascii() else codecs.BOM_UTF8 + content
