"""The data that came with one call, be it JSON, a query string or files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import pydantic

from models.errors import InputError, Problem, suggestion
from models.limits import Limits
from models.options import Listed, Options
from models.progress import Progress, silent
from models.tables import columns
from models.tables.fields import Field
from models.tables.table import Cells, Table

MAIN_FILE = "file"


class ReadOptions(Options):
    """What settles an ambiguous file. Each field is a request field and a command-line option."""

    column: Annotated[list[str], Listed] = pydantic.Field(
        [], description="FIELD=HEADER: the column that holds a field, named with its unit, as force_kn=Load"
    )
    sheet: str | None = pydantic.Field(None, description="The sheet of a workbook")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass
class Source:
    values: Mapping[str, Any] = field(default_factory=dict)
    """Columns from JSON, the query string or options; a scalar stands for every row, a file's too."""
    files: Mapping[str, Upload] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    progress: Progress = silent
    option_names: Collection[str] = ()
    """The call's other fields, to suggest for an unknown key."""
    reading: dict[str, Any] = field(default_factory=dict)
    """What was assumed while reading files; the answer reports it."""

    def table(self, fields: Sequence[Field], passed_over: Collection[str] = ()) -> Table:
        """The checked columns of `fields`. Keys in `passed_over` are ignored, other unknown keys refused."""
        if MAIN_FILE in self.files:
            raise NotImplementedError
        by_name = {field.name: field for field in fields}
        values = {name: value for name, value in self.values.items() if name in by_name}
        if len(values) < len(self.values):
            self._refuse_unknown(by_name, passed_over)
        missing = [field for field in fields if field.required and field.name not in values]
        if missing:
            raise InputError.of(Problem(f"is required: {field.description}", field.name) for field in missing)
        rows = _row_count(values)
        self.limits.check("rows", rows)
        table = Table(rows, {}, {})
        for name, value in values.items():
            is_list = isinstance(value, list)
            read = columns.column(value if is_list else [value], by_name[name])
            columns.check(read, by_name[name])
            table.columns[name] = read if len(read) == rows else read.repeat(rows)
            table.given[name] = _repeated(table.columns[name], by_name[name])
        return table

    def _refuse_unknown(self, known: Collection[str], passed_over: Collection[str]) -> None:
        unknown = [name for name in self.values if name not in known and name not in passed_over]
        if unknown:
            names = [*known, *self.option_names]
            raise InputError.of(Problem(f"unknown key; {suggestion(name, names)}", name) for name in unknown)


def _row_count(values: Mapping[str, Any]) -> int:
    lengths = {name: len(value) for name, value in values.items() if isinstance(value, list)}
    rows = max(lengths.values(), default=1)
    for name, length in lengths.items():
        if length == 0:
            raise InputError("has no rows", name)
        if length != rows:
            longest = max(lengths, key=lengths.__getitem__)
            raise InputError(f"has {length} rows, but {longest} has {rows}", name)
    return rows


def _repeated(values: Any, field: Field) -> Cells:
    if field.kind in ("choice", "text"):
        return list(values)
    cells = values == 1 if field.kind == "flag" else values
    if field.required or not (blank := np.isnan(values)).any():
        return cells  # type: ignore[no-any-return]
    return [
        "" if gap else str(cell).lower() for cell, gap in zip(cells.tolist(), blank.tolist(), strict=True)
    ]
