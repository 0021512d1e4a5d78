"""Finds where a table starts: its names, its units and its first row of data."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array, Flags, Ints
from models.tables.headers import bare_unit, is_unit
from models.tables.readers.grid import Grid, is_label
from models.tables.readers.numerals import BLANK, NEAR_NUMBER, NUMBER, WORD

WINDOW_ROWS = 1000
"""How far down a header is looked for."""


@dataclass(frozen=True, eq=False)
class Head:
    row: int | None
    """Of the names; None for a table without any."""
    names: tuple[str, ...]
    units: tuple[str, ...]
    first: int
    """The row where the data starts."""
    numeric: Flags
    """The columns that hold numbers."""

    @property
    def start(self) -> int:
        return self.first if self.row is None else self.row


def find_head(grid: Grid, start: int, stop: int) -> Head | None:
    """The head of the largest table near `start`: the nearest row of words above its typical row."""
    rows = grid.between(start, stop)[:WINDOW_ROWS]
    if not len(rows):
        return None
    kinds = grid.kinds[rows]
    typical = _typical_rows(kinds)
    example = kinds[typical[0]]
    numeric, width = example == NUMBER, np.count_nonzero(example)
    if not numeric.any():
        return head_at(grid, int(rows[np.argmax(grid.filled[rows] >= width)]))
    wide = 2 * grid.filled[rows] > width - (width == 2 and numeric[0]) * (kinds[:, 0] == BLANK)
    wordy = wide & np.isin(kinds[:, numeric], (WORD, NEAR_NUMBER)).any(axis=1)
    # A typical row with words in it may be a line of metadata, if nothing above it names the columns.
    below = typical[typical > np.argmax(wordy)] if wordy.any() and WORD in example else typical
    top = below[0] if len(below) else typical[0]
    for above in (wordy & is_label(kinds[:, numeric]), wordy):
        if above[:top].any():
            return _head_above(grid, rows[:top][above[:top]])
    titles = np.flatnonzero(
        (kinds[:top, numeric] == WORD).any(axis=1) | ~wide[:top] & (kinds[:top, 0] == WORD)
    )
    return headless(grid, int(rows[titles[-1] + 1 if len(titles) else 0]))


def _typical_rows(kinds: Array) -> Ints:
    """The rows with the pattern of numbers and words that accounts for most of the file."""
    weights = np.where(kinds == NUMBER, 3, kinds == WORD).astype(np.int8)
    by_pattern: dict[bytes, list[int]] = {}
    for row, pattern in enumerate(weights):
        by_pattern.setdefault(pattern.tobytes(), []).append(row)
    return np.array(max(by_pattern.values(), key=lambda rows: len(rows) * int(weights[rows[0]].sum()) ** 2))


def _head_above(grid: Grid, candidates: Ints) -> Head:
    """The last candidate, unless it is a row of units or a logger's row beneath one."""
    last = int(candidates[-1])
    for names in candidates[-2:-4:-1].tolist():
        below = grid.after(names)
        if below is not None and last - below in (0, 1) and _is_units_row(grid, below, names):
            return head_at(grid, names, last + 1)
    return head_at(grid, last)


def _is_units_row(grid: Grid, row: int, names_row: int) -> bool:
    cells = [cell for cell in grid.row(row) if cell]
    if (
        grid.numbers[row] > cells.count("1")
        or WORD not in grid.kinds[row]
        or len(cells) > grid.filled[names_row] + 1
    ):
        return False
    units = [cell for cell in cells if is_unit(cell) and cell not in ("-", "1")]
    # C, N, V and K are elements too, and a row of elements has other symbols in it.
    symbols = sum(
        cell.isalpha() and cell.istitle() and len(cell) <= 2 and not is_unit(cell) for cell in cells
    )
    return not symbols and len(units) > 0 and 2 * sum(map(is_unit, cells)) >= len(cells)


def head_at(grid: Grid, row: int, first: int = 0, numeric: Flags | None = None) -> Head:
    names = grid.row(row)
    units = [""] * len(names)
    below = grid.after(row)
    if below is not None and _is_units_row(grid, below, row):
        units = [bare_unit(cell) if cell else "" for cell in grid.row(below)]
        first = max(first, below + 1)
    first = max(first, row + 1)
    names[0] = names[0].removeprefix("# ")  # numpy.savetxt writes its header as a comment.
    return Head(row, tuple(names), tuple(units), first, _numeric(grid, first) if numeric is None else numeric)


def headless(grid: Grid, first: int) -> Head:
    blanks = ("",) * grid.cells.width
    return Head(None, blanks, blanks, first, _numeric(grid, first))


def _numeric(grid: Grid, first: int) -> Flags:
    kinds = grid.kinds[grid.between(first, len(grid.kinds))[:50]]
    numbers = np.count_nonzero(kinds == NUMBER, axis=0)
    return np.asarray((numbers > 0) & (numbers >= np.count_nonzero(kinds == WORD, axis=0)))


def groups(grid: Grid, head: Head) -> list[str]:
    """For each column, the heading in the row just above its name, which merged cells leave blank."""
    if not head.row or grid.numbers[head.row - 1]:
        return [""] * len(head.names)
    cells = grid.row(head.row - 1)
    for index in range(1, len(cells)):
        cells[index] = cells[index] or (cells[index - 1] if head.names[index] else "")
    return cells
