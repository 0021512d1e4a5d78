"""The drift model as it is stored: a table of whole loops through the cycles, measured ones and forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, Floats, Ints
from models.compiled import compiled

STRESS, STRAIN, HALF_WIDTH, MIDWAY_HALF_WIDTH = range(4)
"""The channels of a curve. The last is what interpolation adds to the interval midway between two series."""


@dataclass(frozen=True)
class Atlas:
    """One series of loops for each frequency. Between cycles and between series, loops are blended point by
    point, so a plateau that sinks stays sharp. Past a series' ends its last loop holds.

    A row's `position` is the index of its series, with a fraction where it lies between two.
    """

    offsets: Ints
    """Where each series begins in `cycles`, and where the last ends."""
    cycles: Floats
    curves: Floats
    """[cycle, unloading or loading, point in order of stress, channel]"""

    def __post_init__(self) -> None:
        cycles, stages, points, channels = self.curves.shape
        sizes = np.diff(self.offsets)
        if (stages, channels) != (2, 4) or points < 2 or self.cycles.shape != (cycles,):
            raise ValueError("the table of loops has the wrong shape")
        if self.offsets.ndim != 1 or self.offsets[0] != 0 or self.offsets[-1] != cycles or sizes.min() < 2:
            raise ValueError("the series do not fit the table of loops")

    @classmethod
    def of(cls, series: Sequence[tuple[Floats, Floats]]) -> "Atlas":
        """From the cycles and curves of each series."""
        offsets = np.cumsum([0, *(len(cycles) for cycles, _ in series)])
        cycles, curves = (np.concatenate(part, dtype=float) for part in zip(*series, strict=True))
        return cls(offsets, cycles, np.ascontiguousarray(curves))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Atlas":
        return cls(
            np.array(arrays["offsets"], np.int64),
            *(np.array(arrays[name], float, order="C") for name in ("cycles", "curves")),
        )

    def arrays(self) -> dict[str, Array]:
        return {"offsets": self.offsets, "cycles": self.cycles, "curves": self.curves.astype(np.float32)}

    def look_up(self, stress_mpa: Floats, cycle: Floats, loading: Floats, position: Floats) -> Floats:
        """[strain, its interval's half-width, or how far the stress lies past the loop's range; row]"""
        rows = np.array((stress_mpa, cycle, loading, position), float)
        return _look_up(self.offsets, self.cycles, self.curves, rows)

    def loops(self, cycle: Floats, position: float) -> Floats:
        """The curves of each cycle."""
        return _loops(self.offsets, self.cycles, self.curves, np.array(cycle, float), float(position))

    def widening(self, cycle: Floats, position: float) -> Floats:
        """How much each cycle's mean half-width exceeds that inside the trained span."""
        half_widths = self.loops(np.append(0, cycle), position)[..., HALF_WIDTH].mean(axis=(1, 2))
        return np.asarray(np.maximum(half_widths[1:] - half_widths[0], 0))


@compiled()
def _mix(offsets: Ints, cycles: Floats, cycle: float, position: float, knots: Ints, weights: Floats) -> None:
    """The four stored loops that make up the one asked for, and their weights."""
    last = len(offsets) - 2
    lower = min(max(int(position), 0), last)
    for side in range(2):
        series = min(lower + side, last)
        low, high = offsets[series], offsets[series + 1] - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if cycles[middle] <= cycle else (low, middle)
        later = min(max((cycle - cycles[low]) / (cycles[high] - cycles[low]), 0.0), 1.0)
        share = position - lower if side else 1 - (position - lower)
        knots[2 * side], knots[2 * side + 1] = low, high
        weights[2 * side], weights[2 * side + 1] = share * (1 - later), share * later


@compiled()
def _loops(offsets: Ints, cycles: Floats, curves: Floats, asked: Floats, position: float) -> Floats:
    knots, weights = np.empty(4, np.int64), np.empty(4)
    stored = curves.reshape(len(curves), -1)
    loops = np.zeros((len(asked), stored.shape[1]))
    for loop in range(len(asked)):
        _mix(offsets, cycles, asked[loop], position, knots, weights)
        for corner in range(4):
            for value in range(stored.shape[1]):
                loops[loop, value] += weights[corner] * stored[knots[corner], value]
    return loops.reshape(len(asked), 2, curves.shape[2], curves.shape[3])


@compiled()
def _look_up(offsets: Ints, cycles: Floats, curves: Floats, rows: Floats) -> Floats:
    knots, weights = np.empty(4, np.int64), np.empty(4)
    found = np.empty((3, rows.shape[1]))
    top = curves.shape[2] - 1

    def at(stage: int, point: int, channel: int) -> float:
        value = 0.0
        for corner in range(4):
            value += weights[corner] * curves[knots[corner], stage, point, channel]
        return value

    for row in range(rows.shape[1]):
        if row == 0 or rows[1, row] != rows[1, row - 1] or rows[3, row] != rows[3, row - 1]:
            _mix(offsets, cycles, rows[1, row], rows[3, row], knots, weights)
        stage = 1 if rows[2, row] else 0
        least, most = at(stage, 0, STRESS), at(stage, top, STRESS)
        stress = min(max(rows[0, row], least), most)
        low, high, below, above = 0, top, least, most
        while high - low > 1:
            middle = (low + high) // 2
            value = at(stage, middle, STRESS)
            if value <= stress:
                low, below = middle, value
            else:
                high, above = middle, value
        share = (stress - below) / (above - below) if above > below else 0.5
        # Past a tip the loop goes on at its secant slope: the slope at the tip itself is all noise.
        beyond = (rows[0, row] - stress) / (most - least) if most > least else 0.0
        slope = at(stage, top, STRAIN) - at(stage, 0, STRAIN)
        found[0, row] = (
            (1 - share) * at(stage, low, STRAIN) + share * at(stage, high, STRAIN) + beyond * slope
        )
        found[1, row] = (1 - share) * at(stage, low, HALF_WIDTH) + share * at(stage, high, HALF_WIDTH)
        offset = rows[3, row] - int(rows[3, row])
        if offset > 0:
            midway = (1 - share) * at(stage, low, MIDWAY_HALF_WIDTH) + share * at(
                stage, high, MIDWAY_HALF_WIDTH
            )
            found[1, row] += 4 * offset * (1 - offset) * midway
        found[2, row] = abs(beyond)
    return found
