"""Named, checked columns."""

from dataclasses import dataclass
from typing import Any

from models.arrays import Array

Cells = Array | list[Any]


@dataclass(frozen=True)
class Table:
    rows: int
    columns: dict[str, Array]
    """By field name, in the field's unit. A field that was left out is absent."""
    given: dict[str, Cells]
    """The table as it came, for the answer to repeat. Holds no null or NaN: a column with gaps is text."""

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns
