"""xlsx, through fastexcel."""

import fastexcel
import numpy as np
import polars as pl

from models.tables.readers.archive import opened
from models.tables.readers.grid import Grid
from models.tables.readers.head import WINDOW_ROWS
from models.tables.readers.sheets import sheets_of
from models.tables.readers.workbook_survey import Package, Survey
from models.tables.reading import Reading
from models.tables.sheet import Sheet

_CELL_BYTES = 32  # fastexcel holds every cell of a sheet's rectangle, filled or not.


def read(data: bytes, reading: Reading) -> list[Sheet]:
    package = Package(opened(data, reading.limits))
    workbook = fastexcel.read_excel(data)
    wanted = (reading.options.sheet or "").strip().casefold()
    named = [name for name in package.parts if name.casefold() == wanted.partition(":")[0]]
    sheets, unpacked_bytes = [], 0
    for name in named or [name for name in package.parts if name not in package.hidden]:
        survey = package.survey(name)
        reading.check_size(max(1, survey.rows - WINDOW_ROWS), survey.columns)
        unpacked_bytes += survey.rows * survey.columns * _CELL_BYTES + survey.text_bytes
        reading.limits.check("unpacked_bytes", unpacked_bytes)
        texts = _texts(workbook, name, survey)
        if texts.height:
            sheets += sheets_of(Grid(texts, np.arange(texts.height) + 1), name, "", reading.options)
    return sheets


def _texts(workbook: fastexcel.ExcelReader, name: str, survey: Survey) -> pl.DataFrame:
    """Each cell as text. fastexcel's own text rounds to nine decimals, so numbers are loaded as numbers."""
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    texts = sheet.to_polars()
    if not texts.width:
        return texts
    numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    special = survey.special.partition_by("column")
    by_column = {cells["column"][0] - 1: cells for cells in special}
    columns = []
    for info, text, number in zip(sheet.selected_columns, texts, numbers, strict=True):
        cells = pl.DataFrame({"text": text, "number": number}).select(_exact()).to_series()
        if info.absolute_index in by_column:
            cells = _as_shown(cells, by_column[info.absolute_index])
        columns.append(cells.alias(str(info.index)))
    return pl.DataFrame(columns)


def _exact() -> pl.Expr:
    text, number = pl.col("text"), pl.col("number")
    rounded = text.str.contains(r"^-?(?:0|[1-9]\d*\.\d+|0\.\d+)$") & (
        text.cast(pl.Float64, strict=False) != number
    )
    return pl.when(rounded).then(number.cast(pl.String)).otherwise(text)


def _as_shown(cells: pl.Series, special: pl.DataFrame) -> pl.Series:
    """A cell that shows 12% holds 0.12, and one that shows #DIV/0! would pass for blank."""
    special = special.filter(pl.col("row") <= len(cells))
    rows = special["row"] - 1
    percent = (cells.gather(rows).cast(pl.Float64, strict=False) * 100).round_sig_figs(15).cast(
        pl.String
    ) + "%"
    return cells.scatter(rows, special["error"].fill_null(percent).fill_null(cells.gather(rows)))
