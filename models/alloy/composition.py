"""A table's names and element columns -> the wt% of each element in each row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from models.alloy.amounts import Amount, read_amount
from models.alloy.elements import ATOMIC_MASS, UNNAMED_BASE
from models.alloy.names import parse_name
from models.alloy.vocabulary import ALLOY
from models.arrays import Array, Flags, Floats, Ints
from models.errors import Problem
from models.tables.table import Table

ELEMENT_UNITS = ("", "%", "wt%", "at%", "ppm")
# An analysis that includes the base metal sums to 100 only this nearly.
_SLACK_PCT = 2.5


@dataclass
class Compositions:
    rows: int
    wt_pct: dict[str, Floats] = field(default_factory=dict)
    """By symbol, with the base metal where the table says which it is."""
    problems: list[Problem] = field(default_factory=list)
    midpoints: dict[str, int] = field(default_factory=dict)
    """For each element, how many cells were a range or a limit."""

    def column(self, symbol: str) -> Floats:
        if symbol not in self.wt_pct:
            self.wt_pct[symbol] = np.zeros(self.rows)
        return self.wt_pct[symbol]

    def total(self) -> Floats:
        return sum(self.wt_pct.values(), np.zeros(self.rows))

    def refuse(self, rows: Flags, name: str, describe: Callable[[int], str]) -> None:
        self.problems += [Problem(describe(row), name, row + 1) for row in np.flatnonzero(rows).tolist()]

    def midpoint_note(self) -> str:
        counts = ", ".join(f"{symbol} in {count}" for symbol, count in self.midpoints.items())
        return f"A range or a limit (<x) was read as its midpoint: {counts} rows."


def read_compositions(table: Table, base: str = UNNAMED_BASE) -> Compositions:
    """`base` is the remainder of a row that does not name one. A row may have a name, columns or both."""
    symbols = [name for name in table.columns if name in ATOMIC_MASS]
    if not symbols:
        return _from_names(table[ALLOY.name], blank_allowed=False)
    listed = _from_columns(table, symbols, base)
    if ALLOY.name in table:
        _merge_names(listed, table[ALLOY.name], symbols)
    return listed


def _distinct(cells: Array) -> tuple[list[str], Ints]:
    """Each text once, and each row's index into them."""
    index: dict[str, int] = {}
    rows = np.array([index.setdefault(cell, len(index)) for cell in cells.tolist()])
    return list(index), rows


def _from_names(names: Array, blank_allowed: bool) -> Compositions:
    found = Compositions(len(names))
    for row, name in enumerate(names.tolist()):
        try:
            if not name:
                if blank_allowed:
                    continue
                raise ValueError("is empty; give a name such as Mg-3Al-1Zn, or a column for each element")
            base, additions = parse_name(name)
        except ValueError as error:
            found.problems.append(Problem(str(error), ALLOY.name, row + 1))
            continue
        found.column(base)[row] = 100 - sum(additions.values())
        for symbol, amount in additions.items():
            found.column(symbol)[row] = amount
    return found


def _from_columns(table: Table, symbols: Iterable[str], base: str) -> Compositions:
    found = Compositions(table.rows)
    balances: dict[str, Flags] = {}
    atomic, by_weight = np.zeros((2, table.rows), bool)
    for symbol in symbols:
        cells = table[symbol]
        if cells.dtype.kind == "f":
            found.wt_pct[symbol] = np.fmax(cells, 0.0)
            continue
        amounts, rows = _read_cells(found, symbol, cells, table.units.get(symbol, ""))
        pct, basis, is_balance, is_midpoint = (np.array(part)[rows] for part in zip(*amounts, strict=True))
        found.wt_pct[symbol] = pct
        atomic |= (pct > 0) & (basis == "at%")
        by_weight |= (pct > 0) & (basis == "wt%")
        if is_balance.any():
            balances[symbol] = is_balance
        if is_midpoint.any():
            found.midpoints[symbol] = int(is_midpoint.sum())
    _fill_balance(found, balances, base)
    if atomic.any():
        found.refuse(atomic & by_weight, "", lambda row: "mixes wt% and at%")
        _convert_atomic(found, atomic, base)
    return found


def _read_cells(found: Compositions, symbol: str, cells: Array, unit: str) -> tuple[list[Amount], Ints]:
    texts, rows = _distinct(cells)
    amounts, reasons = [], {}
    for index, text in enumerate(texts):
        try:
            if unit not in ELEMENT_UNITS:
                raise ValueError(f"is read as an element, whose unit must be wt%, at% or ppm, not {unit}")
            amounts.append(read_amount(text, unit))
        except ValueError as error:
            amounts.append(Amount())
            reasons[index] = str(error)
    found.refuse(np.isin(rows, list(reasons)), symbol, lambda row: reasons[rows[row]])
    return amounts, rows


def _fill_balance(found: Compositions, balances: dict[str, Flags], base: str) -> None:
    total = found.total()
    if base not in found.wt_pct and not balances and total.max() < 50:
        return
    stated = found.wt_pct.get(base, np.zeros(found.rows))
    claims = sum(balances.values(), np.zeros(found.rows, int))
    found.refuse(claims > 1, "", lambda row: "more than one element is the balance")
    has_base = np.maximum.reduce(list(found.wt_pct.values())) > 50
    too_much = total > np.where((has_base | (stated > 0)) & (claims == 0), 100 + _SLACK_PCT, 100)
    too_little = (stated > 50) & (total < 100 - _SLACK_PCT) & (claims == 0)
    found.refuse(too_much | too_little, "", lambda row: f"the elements sum to {total[row]:g}%, not to 100%")
    for symbol, rows in balances.items():
        found.wt_pct[symbol] = np.where(rows, np.maximum(100 - total, 0), found.wt_pct[symbol])


def _convert_atomic(found: Compositions, atomic: Flags, base: str) -> None:
    rest = np.maximum(100 - found.total(), 0)
    if base == UNNAMED_BASE:
        found.refuse(atomic & (rest > _SLACK_PCT), "", lambda row: "at% needs the base metal: mark it bal")
    masses = {symbol: pct * ATOMIC_MASS[symbol] for symbol, pct in found.wt_pct.items()}
    total = sum(masses.values()) + rest * ATOMIC_MASS.get(base, 0)
    for symbol, mass in masses.items():
        np.divide(100 * mass, total, out=found.wt_pct[symbol], where=atomic)


def _merge_names(listed: Compositions, names: Array, symbols: list[str]) -> None:
    """A name counts in a row without amounts. Beside amounts it is a label, or must agree with them."""
    named = _from_names(names, blank_allowed=True)
    has_amounts = listed.total() > 0
    listed.problems += [problem for problem in named.problems if not has_amounts[problem.row - 1]]
    is_named = named.total() > 0
    disagrees = np.zeros(listed.rows, bool)
    for symbol in {*named.wt_pct, *symbols}:
        nominal, given = named.column(symbol), listed.wt_pct.get(symbol, 0.0)
        # An analysis may lie this far from the nominal amount that names the alloy.
        apart = np.abs(nominal - given) > 0.5 + 0.25 * np.maximum(nominal, given)
        disagrees |= apart & (nominal < 50)
    listed.refuse(
        disagrees & is_named & has_amounts,
        ALLOY.name,
        lambda row: f"{names[row]!r} disagrees with the element columns; give one or the other",
    )
    for symbol, nominal in named.wt_pct.items():
        unlisted = symbol not in symbols
        listed.wt_pct[symbol] = np.where(~has_amounts | unlisted, nominal, listed.column(symbol))
