"""Cells of text -> numbers, whatever their decimal mark and grouping."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.arrays import Array, Floats, Ints
from models.errors import InputError
from models.tables.readers import stamps
from models.tables.sheet import Column
from models.tables.table import Cells

BLANK, NUMBER, WORD, MARK, NEAR_NUMBER = range(5)
"""What a cell holds. A mark stands for a missing value; a near number is `<0.1`, `12 MPa` or `#REF!`."""

_MARK = r"^(?:[-–—*?_./=:]+|NA|na|(?i:[+-]?nan|n/a|n\.a\.?|k\.a\.?|null|#n/a|#nv))$"
_NEAR_NUMBER = r"^(?:(?i:approx|about|ca)?[<>~≈≤≥=(+\-−.,\s]*\d|(?i:bal\.?|balance|rest)$|#[A-Z/0]+[!?]$)"
_GAPS = "[ '’\u00a0\u2009\u202f]"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_FEW_CELLS, _SAMPLE_CELLS = 200, 1000


def _decimal(mark: str) -> str:
    other = "," if mark == "." else "."
    return rf"^[+-]?(?:\d*|\d{{1,3}}(?:(?:[{other}]|{_GAPS})\d{{3}})+)[{mark}]\d+{_EXPONENT}$"


def _either_way(sign: str) -> str:
    """1,234 or 1.234: a little over one, or over a thousand."""
    return rf"^[+-]?[1-9]\d{{0,2}}[{sign}]\d{{3}}$"


def _parsed(cells: pl.Series) -> pl.Series:
    """Null for what is not a number. A lone point or comma is taken for the decimal mark."""
    with_points = cells.str.replace(",", ".", literal=True) if _has(cells, ",") else cells
    values = with_points.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        rest = (values.is_null() & cells.is_not_null()).arg_true()
        values = values.scatter(rest, cells.gather(rest).to_frame("cell").select(_ungrouped()).to_series())
    return values


def _has(cells: pl.Series, sign: str) -> bool:
    """Looks at the top in Python, which spares a short table the cost of a call to polars."""
    if sign in "".join(filter(None, cells.head(_FEW_CELLS).to_list())):
        return True
    return len(cells) > _FEW_CELLS and cells.str.contains(sign, literal=True).any()


def _ungrouped() -> pl.Expr:
    cell = pl.col("cell")
    for sign, mark in ((_GAPS, "[.,]"), (",", r"\."), (r"\.", ",")):
        grouped = pl.col("cell").str.contains(rf"^[+-]?[1-9]\d{{0,2}}(?:{sign}\d{{3}})+(?:{mark}\d*)?$")
        cell = pl.when(grouped).then(pl.col("cell").str.replace_all(sign, "")).otherwise(cell)
    return cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def tidied(cells: pl.DataFrame) -> pl.DataFrame:
    """Without padding; null for a blank."""
    bare = pl.all().str.strip_chars(" \t\r\n\0\u00a0\u3000\u200b\ufeff")
    return cells.select(pl.when(bare != "").then(bare))


def kinds(cells: pl.Series) -> Array:
    """A time stamp counts as a number."""
    is_number = _parsed(cells).is_not_nan().fill_null(False)
    result = is_number.to_numpy().astype(np.int8)
    rest = (~is_number & cells.is_not_null()).arg_true()
    if len(rest):
        cell = pl.col("cell").str
        kind = (
            pl.when(cell.contains(_MARK)).then(MARK)
            .when(cell.contains(stamps.STAMP)).then(NUMBER)
            .when(cell.contains(_NEAR_NUMBER)).then(NEAR_NUMBER)
            .otherwise(WORD)
        )  # fmt: skip
        result[rest.to_numpy()] = cells.gather(rest).to_frame("cell").select(kind).to_series().to_numpy()
    return result


def marks_shown(cells: pl.Series) -> set[str]:
    """The signs that some cell can only be using as its decimal mark."""

    def shows(sign: str, some: pl.Series) -> bool:
        return (some.str.contains(_decimal(sign)) & ~some.str.contains(_either_way(sign))).any()

    top = cells.head(_SAMPLE_CELLS)
    return {sign for sign in ".," if _has(cells, sign) and (shows(sign, top) or shows(sign, cells))}


@dataclass
class Marks:
    """What a table says about the decimal mark of a column that does not settle its own."""

    chosen: str
    """By the user."""
    separator: str
    """Empty in a workbook or Parquet file, whose true numbers are spelled with a point."""
    columns: Iterable[pl.Series] = ()
    """Drawn on once, when first needed."""

    @cached_property
    def shown(self) -> set[str]:
        return set().union(*map(marks_shown, self.columns))

    def is_decimal(self, sign: str, cells: pl.Series) -> bool | None:
        """Whether `sign` is the decimal mark where it could also group thousands; None if nothing tells."""
        if sign == "." and not self.separator:
            return True
        if self.chosen:
            return sign == self.chosen
        if own := marks_shown(cells):
            return sign in own if len(own) == 1 else None
        if len(self.shown) == 1 and sign in self.shown:
            return True
        if self.shown:  # Other columns are believed only where that mark is usual with this separator.
            usual = self.separator not in (("", ";") if sign == "," else (",",))
            return False if len(self.shown) == 1 and usual else None
        # 1.200 beside 950 has neither a fixed number of decimals nor the fewest.
        grouped = cells.str.contains(r"\.\d\d0$").any() and cells.str.contains(r"^[+-]?[1-9]\d*$").any()
        return (
            True
            if sign == "." and (self.separator == "," or not (self.separator == ";" or grouped))
            else None
        )


class TextColumn(Column):
    """Cells as text. If polars has parsed them all as numbers, the text is read only when it is needed."""

    def __init__(
        self,
        title: str,
        cells: Callable[[], pl.Series],
        marks: Marks,
        unit: str = "",
        group: str = "",
        parsed: pl.Series | None = None,
    ) -> None:
        super().__init__(title, np.empty(0), unit, group)
        self._load, self._marks, self._parsed = cells, marks, parsed

    @cached_property
    def _cells(self) -> pl.Series:
        return self._load()

    @cached_property
    def _content(self) -> pl.Series:
        """Null for the marks of a missing value too."""
        cell = pl.col("cell")
        plain = cell.str.replace(r"^[−–]([\d.,])", "-$1")
        return self._cells.to_frame("cell").select(pl.when(~cell.str.contains(_MARK)).then(plain)).to_series()

    @cached_property
    def _numbers(self) -> pl.Series:
        if self._parsed is not None:
            return self._parsed
        cells = self._cells
        values = _parsed(cells)
        if values.null_count() > cells.null_count():
            cells = self._content
            values = _parsed(cells)
        for sign in ",.":
            if _has(cells, sign):
                values = self._with_thousands(values, cells, sign)
        return values

    def _with_thousands(self, values: pl.Series, cells: pl.Series, sign: str) -> pl.Series:
        is_decimal = self._marks.is_decimal(sign, cells)
        if is_decimal or not len(rows := cells.str.contains(_either_way(sign)).arg_true()):
            return values
        if is_decimal is None:
            cell = cells[rows[0]]
            raise InputError(
                f"{cell!r} may mean {cell.replace(sign, '.')} or {cell.replace(sign, '')}, and the file does "
                "not settle its decimal mark; give decimal=point or decimal=comma",
                self.header,
                rows[0] + 1,
            )
        return values.scatter(rows, (values.gather(rows) * 1000).round())

    @cached_property
    def is_numeric(self) -> bool:
        if self._parsed is not None:
            return not self.is_empty
        if not self._cells.head(_SAMPLE_CELLS).cast(pl.Float64, strict=False).has_nulls():
            return not self.is_empty
        some = self._content.drop_nulls().head(_SAMPLE_CELLS)
        return 2 * _parsed(some).count() >= len(some) > 0

    @cached_property
    def is_empty(self) -> bool:
        if self._parsed is not None:
            return not self._parsed.is_not_nan().any()
        return bool(re.match(_MARK, self._cells[0] or "-")) and self._content.count() == 0

    def numbers(self) -> Floats:
        return self._numbers.to_numpy()

    def words(self) -> tuple[Ints, list[str]]:
        if self._parsed is not None or not self._numbers.has_nulls():
            return np.arange(0), []
        rows = (self._numbers.is_null() & self._content.is_not_null()).arg_true()
        return rows.to_numpy().astype(np.int64), self._content.gather(rows).to_list()

    def texts(self) -> list[str]:
        cells = self._content
        if cells.str.contains(r"^[+-]?[\d\s.'’]*,[\d.,]+$").any() or "," in self._marks.shown:
            respelled = cells.str.contains(r"\d[.,\s'’]\d") & self._numbers.is_not_null()
            cells = self._numbers.cast(pl.String).zip_with(respelled.fill_null(False), cells)
        return cells.fill_null("").to_list()

    def seconds(self) -> Floats | None:
        return None if self._parsed is not None else stamps.seconds(self._content, self.header)

    def carried(self) -> Cells:
        cells = self._cells
        # As numbers, 007 would lose its zeros, a long serial number its end, and 1.10 would become 1.1.
        if self.is_numeric and not cells.has_nulls() and not cells.str.contains(r"^0\d|^\d{16}").any():
            try:
                values = self._numbers
            except InputError:
                return cells.to_list()
            if not values.has_nulls() and values.is_finite().all() and _keeps_apart(values, cells):
                whole = cells.cast(pl.Int64, strict=False)
                return (values if whole.has_nulls() else whole).to_numpy()
        return cells.fill_null("").to_list()


def _keeps_apart(values: pl.Series, cells: pl.Series) -> bool:
    if values.n_unique() == cells.n_unique():
        return True
    nonzero = values != 0  # -0.000 and 0.000 are one reading.
    return values.filter(nonzero).n_unique() == cells.filter(nonzero).n_unique()
