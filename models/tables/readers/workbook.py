"""xlsx, through fastexcel."""

import posixpath
import re
import string
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from models.errors import InputError
from models.tables.readers.archive import opened
from models.tables.readers.grid import Grid
from models.tables.readers.head import WINDOW_ROWS
from models.tables.readers.sheets import sheets_of
from models.tables.reading import Reading
from models.tables.sheet import Sheet

_CHUNK_BYTES = 2**22
_PERCENT_FORMATS = ("9", "10")  # ECMA-376, 18.8.30
_ROW_OR_CELL = r"<(?:\w+:)?(?:row|c)(?:[\s/][^>]*)?>(?:(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>#[^<]*)?"


@dataclass
class _Survey:
    """What fastexcel does not tell: a sheet's extent before it is loaded, percent formats and errors."""

    rows: int = 0
    columns: int = 0
    special: list[pl.DataFrame] = field(default_factory=list)


def read(data: bytes, reading: Reading) -> list[Sheet]:
    archive = opened(data, reading.limits)
    parts = _sheet_parts(archive)
    for member in archive.filelist:
        if member.filename not in parts.values():
            for _ in _chunks(archive, member.filename):  # zipfile refuses a part that is larger than it says.
                pass
    percent_styles = _percent_styles(archive)
    workbook = fastexcel.read_excel(data)
    wanted = (reading.options.sheet or "").casefold()
    named = [name for name in parts if name.casefold() in (wanted, wanted.rpartition(":")[0])]
    sheets, cells = [], 0
    for name in named or [name for name in _visible(archive) if name in parts]:
        survey = _survey(archive, parts[name], percent_styles)
        cells += survey.rows * survey.columns
        reading.check_size(max(1, survey.rows - WINDOW_ROWS), survey.columns)
        reading.limits.check("unpacked_bytes", 32 * cells)  # The reader holds every cell, filled or not.
        texts = _texts(workbook, name, survey)
        if texts.height:
            sheets += sheets_of(Grid(texts, np.arange(texts.height) + 1), name, "", reading.options)
    return sheets


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    with archive.open(part) as file:
        return ElementTree.fromstring(file.read(8 * _CHUNK_BYTES)).findall(path)


def _visible(archive: zipfile.ZipFile) -> list[str]:
    sheets = _elements(archive, "xl/workbook.xml", ".//{*}sheet")
    return [sheet.attrib["name"] for sheet in sheets if sheet.get("state", "visible") == "visible"]


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each worksheet lies, by name."""
    targets = {
        link.attrib["Id"]: posixpath.join("xl", link.attrib["Target"]).lstrip("/")
        for link in _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
        if link.attrib["Type"].endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in _elements(archive, "xl/workbook.xml", ".//{*}sheet")
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id") and link in targets
    }


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.NameToInfo:
        return []
    custom = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    formats = {
        *_PERCENT_FORMATS,
        *(
            each.get("numFmtId")
            for each in custom
            if "%" in re.sub(r'"[^"]*"|\\.', "", each.attrib["formatCode"])
        ),
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return [str(index) for index, style in enumerate(styles) if style.get("numFmtId") in formats]


def _survey(archive: zipfile.ZipFile, part: str, percent_styles: list[str]) -> _Survey:
    survey, rest, last_row = _Survey(), b"", 0
    for chunk in chain(_chunks(archive, part), [b""]):
        text = rest + chunk
        cut = max(text.rfind(b"</row>"), text.rfind(b":row>")) + 1 if chunk else len(text)
        text, rest = text[:cut], text[cut:]
        if len(rest) > 4 * _CHUNK_BYTES:
            raise InputError("has a row that is larger than any worksheet's")
        tags = pl.Series("tag", [text.decode(errors="replace")]).str.extract_all(_ROW_OR_CELL)[0]
        cells = _placed(tags.rename("tag"), last_row, percent_styles)
        last_row = cells["row"][-1] if cells.height else last_row
        cells = cells.filter("filled")
        survey.rows = max([survey.rows, *cells["row"].top_k(1)])
        survey.columns = max([survey.columns, *cells["column"].top_k(1)])
        survey.special.append(cells.filter(pl.col("percent") | pl.col("error").is_not_null()))
    return survey


def _placed(tags: pl.Series, last_row: int, percent_styles: list[str]) -> pl.DataFrame:
    """A row or cell that does not say where it stands follows the one before it."""
    tag, is_row = pl.col("tag").str, pl.col("is_row")
    cells = tags.to_frame().select(
        is_row=tag.contains(r"^<(?:\w+:)?row"),
        place=tag.extract(r"""\sr\s*=\s*["'](\w*)"""),
        filled=~tag.ends_with("/>"),
        percent=tag.extract(r'\ss="(\d+)"').is_in(percent_styles) & ~tag.contains(r'\st="(?:s|str|b|inl)')
        if percent_styles
        else pl.repeat(False, pl.len()),
        error=tag.extract("<v>(#.*)"),
    )
    letters, digits = (
        pl.col("place").str.strip_chars_end(string.digits),
        pl.col("place").str.extract(r"(\d+)"),
    )
    numbers = {each: _column_number(each) for each in cells.select(letters.unique().drop_nulls()).to_series()}
    rows_seen, tags_seen = is_row.cum_sum().cast(pl.Int64), pl.int_range(pl.len())
    column = (
        pl.when(is_row)
        .then(0)
        .otherwise(letters.replace_strict(numbers, default=None, return_dtype=pl.Int64))
    )
    return cells.with_columns(
        row=rows_seen + (digits.cast(pl.Int64) - rows_seen).forward_fill().fill_null(last_row),
        column=tags_seen + (column - tags_seen).forward_fill().fill_null(0),
        filled=pl.col("filled") & ~is_row,
    )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:8].upper())))


def _texts(workbook: fastexcel.ExcelReader, name: str, survey: _Survey) -> pl.DataFrame:
    """Each cell as text. fastexcel's own text rounds to nine decimals, so numbers are loaded as numbers."""
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    texts = sheet.to_polars()
    if not texts.width:
        return texts
    numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    special = pl.concat(survey.special).unique(["column", "row"]).partition_by("column")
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
