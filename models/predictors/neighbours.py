"""k nearest neighbours."""

import math
from collections.abc import Iterator

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.predictors import checks
from models.predictors.base import Predictor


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
        size = 16 * math.ceil(math.sqrt(len(points)) / 32)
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
def _squares_to_boxes(boxes: Floats, x: Floats, squares: Floats) -> int:
    """Fill in the squared distance from x to each cell's box, and return the nearest cell."""
    for cell in range(len(squares)):
        squares[cell] = 0.0
    for j in range(len(x)):
        value = x[j]
        for cell in range(len(squares)):
            squares[cell] += (value - min(max(value, boxes[0, j, cell]), boxes[1, j, cell])) ** 2
    nearest, least = 0, np.inf
    for cell in range(len(squares)):
        if squares[cell] < least:
            nearest, least = cell, squares[cell]
    return nearest


@compiled()
def _search_cell(cell: Floats, rows: Ints, x: Floats, squares: Floats, best: Floats, best_rows: Ints) -> None:
    """Insert the cell's points into the `best` squared distances so far, which are kept in order."""
    for point in range(len(rows)):
        squares[point] = 0.0
    for j in range(len(x)):
        value = x[j]
        for point in range(len(rows)):
            squares[point] += (value - cell[j, point]) ** 2
    for point in range(len(rows)):
        square, row = squares[point], rows[point]
        if not square <= best[-1]:
            continue
        place = len(best)
        while place and (square, row) < (best[place - 1], best_rows[place - 1]):
            if place < len(best):
                best[place], best_rows[place] = best[place - 1], best_rows[place - 1]
            place -= 1
        if place < len(best):
            best[place], best_rows[place] = square, row


@compiled()
def _mean(values: Floats, squares: Floats, rows: Ints, by_distance: bool) -> float:
    total = shares = 0.0
    for index in range(len(rows)):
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
    to_boxes, to_points = np.empty(len(cells)), np.empty(rows.shape[1])
    best, best_rows = np.empty(count), np.empty(count, np.int64)
    for row in range(len(x)):
        for place in range(count):
            best[place], best_rows[place] = np.inf, len(values) - 1
        nearest = _squares_to_boxes(boxes, x[row], to_boxes)
        _search_cell(cells[nearest], rows[nearest], x[row], to_points, best, best_rows)
        for cell in range(len(cells)):
            if to_boxes[cell] <= best[-1] and cell != nearest:
                _search_cell(cells[cell], rows[cell], x[row], to_points, best, best_rows)
        y[row] += weight * _mean(values, best, best_rows, by_distance)
