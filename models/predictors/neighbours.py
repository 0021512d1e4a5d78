"""k nearest neighbours."""

import math
from collections.abc import Iterator

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.predictors import checks
from models.predictors.base import Predictor

_CELL_STEP = 64
"""A cell holds a multiple of this many points: shorter loops gain little from vectors."""


class Neighbours(Predictor):
    """The mean of `values` at the `count` points nearest to x, "uniform" or weighted by inverse "distance".

    Distance is Euclidean, and of points equally far the earlier is nearer. Weighted by distance, points that
    coincide with x share all the weight.
    """

    kind = "neighbours"
    stored = ("points", "values", "count", "weighting")

    def __init__(self, points: Floats, values: Floats, count: int, weighting: str):
        self.points = checks.array("points", points, (None, None))
        self.values = checks.array("values", values, (len(points),))
        self.count = checks.count("count", count, 1, len(points))
        self.weighting = checks.choice("weighting", weighting, ("uniform", "distance"))
        self.feature_count = points.shape[1]
        # A search looks at every cell's box and into a few cells, so both should number about √points.
        size = _CELL_STEP * math.ceil(math.sqrt(len(points)) / 100)
        # The last cell is filled up with one more point, of NaN, which is never near.
        filling = np.full(-len(points) % size, len(points))
        rows = np.concatenate([*_cells(self.points, np.arange(len(points)), size), filling])
        self._rows = rows.reshape(-1, size)
        self._values = np.append(self.values, np.nan)
        padded = np.vstack([self.points, np.full(self.feature_count, np.nan)])
        self._cells = padded[self._rows].transpose(0, 2, 1).copy()
        self._boxes = np.array(
            [np.nanmin(self._cells, axis=2).T, np.nanmax(self._cells, axis=2).T], order="C"
        )

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        by_distance = self.weighting == "distance"
        _add_means(self._boxes, self._cells, self._rows, self._values, self.count, by_distance, x, weight, y)


def _cells(points: Floats, rows: Ints, size: int) -> Iterator[Ints]:
    """The leaves of a k-d tree: compact groups of `size` rows, but for the last."""
    if len(rows) <= size:
        yield rows
        return
    group = points[rows]
    rows = rows[group[:, np.ptp(group / 2, axis=0).argmax()].argsort()]
    half = size * (math.ceil(len(rows) / size) // 2)
    yield from _cells(points, rows[:half], size)
    yield from _cells(points, rows[half:], size)


@compiled()
def _squares_to_boxes(boxes: Floats, x: Floats, row: int, squares: Floats) -> None:
    for cell in range(len(squares)):
        squares[cell] = 0.0
    for j in range(x.shape[1]):
        value = x[row, j]
        for cell in range(len(squares)):
            squares[cell] += (value - min(max(value, boxes[0, j, cell]), boxes[1, j, cell])) ** 2


@compiled()
def _squares_to_points(cells: Floats, cell: int, x: Floats, row: int, squares: Floats) -> None:
    for point in range(len(squares)):
        squares[point] = 0.0
    for j in range(x.shape[1]):
        value = x[row, j]
        for point in range(len(squares)):
            squares[point] += (value - cells[cell, j, point]) ** 2


@compiled()
def _least(squares: Floats) -> tuple[int, float]:
    """The index of about the least, and a bound that none is under; NaN comes last.

    Squares sort as their bits do, and integers are compared in vectors. The lower bits carry the index.
    """
    least = np.int64(2**63 - 1)
    for index in range(len(squares)):
        least = min(least, np.float64(squares[index]).view(np.int64) >> 32 << 32 | index)
    return int(least & 0xFFFFFFFF), np.int64(least >> 32 << 32).view(np.float64)


@compiled()
def _enclosing(squares: Floats, count: int) -> float:
    """A limit that `count` of the squares keep to, and few more: the greatest of `count` groups' least."""
    limit = 0.0
    for group in range(count):
        least = np.inf
        for index in range(group, len(squares), count):
            least = min(least, squares[np.uint64(index)])
        limit = max(limit, least)
    return limit


@compiled()
def _list_within(squares: Floats, limit: float, found: Ints) -> int:
    """Put the indices of the squares up to `limit` into `found`, without a branch, and count them."""
    count = np.uint64(0)
    for index in range(len(squares)):
        found[count] = index
        count += np.uint64(squares[index] <= limit)
    return int(count)


@compiled()
def _insert(square: float, row: int, best: Floats, best_rows: Ints) -> None:
    """Into the `best` squared distances so far, which are kept in order. Their last place is spare."""
    place = len(best) - 1
    while place and (square, row) < (best[place - 1], best_rows[place - 1]):
        best[place], best_rows[place] = best[place - 1], best_rows[place - 1]
        place -= 1
    best[place], best_rows[place] = square, row


@compiled()
def _mean(values: Floats, squares: Floats, rows: Ints, by_distance: bool) -> float:
    total = shares = 0.0
    for index in range(len(rows) - 1):
        share = 1.0
        if by_distance:
            share = 1 / math.sqrt(squares[index]) if squares[0] else np.float64(squares[index] == 0)
        total += share * values[rows[index]]
        shares += share
    return total / shares


@compiled()
def _add_means(
    boxes: Floats,
    cells: Floats,
    rows: Ints,
    values: Floats,
    count: int,
    by_distance: bool,
    x: Floats,
    weight: float,
    y: Floats,
) -> None:
    """Searches the cells, the nearest first, until none can hold a nearer point."""
    to_boxes, to_points = np.empty(len(cells)), np.empty(rows.shape[1])
    best, best_rows = np.empty(count + 1), np.empty(count + 1, np.int64)
    found = np.empty(len(to_points), np.int64)
    for row in range(len(x)):
        for place in range(count):
            best[place], best_rows[place] = np.inf, len(values) - 1
        _squares_to_boxes(boxes, x, row, to_boxes)
        cell, bound = _least(to_boxes)
        while bound <= best[count - 1]:
            _squares_to_points(cells, cell, x, row, to_points)
            limit = best[count - 1] if best[count - 1] < np.inf else _enclosing(to_points, count)
            for index in range(_list_within(to_points, limit, found)):
                _insert(to_points[found[index]], rows[cell, found[index]], best, best_rows)
            to_boxes[cell] = np.nan
            cell, bound = _least(to_boxes)
        y[row] += weight * _mean(values, best, best_rows, by_distance)
