"""Where the load turns round, told apart from noise, holds and the load drops of a yielding specimen."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled

# A loop's tip is the extreme of load/range + STRAIN_SHARE · deformation/range. The second term finds the
# far corner of a flat plateau or a hold, and is too small to move the tip of an ellipse off the load's peak.
STRAIN_SHARE = 0.25
_GATE_SHARES = (0.1, 0.4)
_GATE_SIGMAS = 10
_INNER_BELOW = 0.8
_MAX_INNER_IN_A_ROW = 3


@dataclass(frozen=True)
class Gate:
    """How far each channel must come back before a turn is believed."""

    load: float
    noise_band: float
    """The range of the load at rest."""
    deformation: float
    deformation_weight: float
    """Load per unit of deformation in the tip's measure; negative where the channels' signs are opposed."""

    def turns(self, load: Floats, deformation: Floats) -> Ints:
        """The rows at which the direction changes, beginning with the extreme that the first move leaves."""
        scaled = deformation * self.deformation_weight
        return _turns(load, scaled, self.load, self.deformation * abs(self.deformation_weight))


def _noise(signal: Floats) -> float:
    """Standard deviation of white noise, from the median fourth difference, which a smooth signal lacks."""
    return float(np.median(np.abs(np.diff(signal, 4))) / (0.6745 * np.sqrt(70))) if len(signal) > 4 else 0.0


def find_gate(load: Floats, deformation: Floats) -> Gate:
    load_range = float(np.ptp(np.percentile(load, (0.5, 99.5)))) or float(np.ptp(load))
    least, most = (share * load_range for share in _GATE_SHARES)
    noise_band = min(_GATE_SIGMAS * _noise(load), most)
    gate = max(noise_band, least)
    # Ratcheting can dwarf a loop, so the deformation's scale comes from the swings of the load alone.
    turns = _turns(load, np.zeros_like(load), gate, -1.0)
    swings = np.diff(deformation[turns]) * np.sign(np.diff(load[turns]))
    swing = float(np.median(swings)) if len(swings) else 0.0
    if abs(swing) < 1e-12:
        return Gate(gate, noise_band, 0.0, 0.0)
    return Gate(gate, noise_band, 0.03 * abs(swing), STRAIN_SHARE * load_range / swing)


@compiled()
def _turns(load: Floats, deformation: Floats, load_gate: float, deformation_gate: float) -> Ints:
    turns = np.empty(len(load) + 1, np.int64)
    count, direction, top, bottom = 0, 0, 0, 0
    for row in range(len(load)):
        tip = load[row] + deformation[row]
        if tip > load[top] + deformation[top]:
            top = row
        if tip < load[bottom] + deformation[bottom]:
            bottom = row
        fell = load[top] - load[row] > load_gate and deformation[top] - deformation[row] >= deformation_gate
        rose = (
            load[row] - load[bottom] > load_gate
            and deformation[row] - deformation[bottom] >= deformation_gate
        )
        if fell and direction >= 0:
            turns[count] = top
            count, direction, bottom = count + 1, -1, row
        elif rose and direction <= 0:
            turns[count] = bottom
            count, direction, top = count + 1, 1, row
    if count:
        turns[count] = top if direction > 0 else bottom
        count += 1
    return turns[:count].copy()


def split_inner(load: Floats, turns: Ints) -> tuple[Ints, list[tuple[int, int]]]:
    """The turns of the outer loops, and each inner loop's first row and the row that closes it.

    An inner loop leaves a branch part-way and comes back to where it left. A small loop from the test's
    own resting load is a cycle, and so is a long series of small loops.
    """
    levels, rows = load[turns].tolist(), turns.tolist()
    outer, inner, at = [0], [], 1
    while at < len(rows):
        end = _end_of_inner(levels, outer[-1], at, from_rest=len(outer) % 2 == 0)
        for left in range(at, end, 2):
            back = load[rows[left + 1] : rows[left + 2] + 1]
            regained = (back - levels[left]) * (levels[left] - levels[left + 1]) >= 0
            closing = rows[left + 1] + int(regained.argmax()) if regained.any() else rows[left + 2]
            inner.append((rows[left], closing))
        if end == at:
            outer.append(at)
        at = max(end, at + 1)
    return turns[outer], inner


def _end_of_inner(levels: list[float], before: int, at: int, *, from_rest: bool) -> int:
    """The turn that carries on the branch after the inner loops that begin `at`; `at` if none does."""
    branch = levels[at] - levels[before]
    end = at
    while branch and end + 2 < len(levels):
        depth, overshoot = (levels[at] - levels[end + 1]) / branch, (levels[end + 2] - levels[at]) / branch
        if depth > _INNER_BELOW or overshoot < -0.1 * depth:
            break
        end += 2
        if end - at > 2 * _MAX_INNER_IN_A_ROW:
            return at
        if overshoot > 0.1:
            return end
    return at if from_rest else end
