"""Statistics of each node's response power over time, P(t) = Σ_b share_b · p_b(t)/⟨p_b⟩."""

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.fatigue.bands import FULL_SCALE, NEIGHBOUR_CORRELATION, Bands, membership

POWER_ORDERS = np.array([1.5, 2, 3, 4, 6])
_FAINT = 0.02  # A band whose peak adds less than this to the mean power counts as steady.
_FLOOR, _CEILING = 1e-4, 1e5  # Keep P⁶ a normal float32.


def power_moments(
    bands: Bands, harmonic: Floats, line_power: Floats, power_gain: Floats, nodes: Ints
) -> tuple[Floats, Floats]:
    """⟨P^q⟩ for each node and each of POWER_ORDERS, and the variance of P were the load stationary Gaussian.

    The shares come from |H|² on the fine lines of the spectrum, so no resonance falls between two bands.
    """
    below, upper_share = membership(harmonic, bands.spacing)
    moments, variance = np.empty((len(nodes), len(POWER_ORDERS))), np.empty(len(nodes))
    starts = np.flatnonzero(np.diff(below, prepend=-1, append=-1))
    upper = line_power * upper_share
    lines = (below[starts[:-1]], starts, line_power - upper, upper)
    _envelopes(bands.amplitude, bands.mean_square, lines, power_gain, nodes, moments, variance)
    return moments, variance


@compiled(fastmath=True)
def _envelopes(
    amplitude: NDArray[np.uint16],
    mean_square: Floats,
    lines: tuple[Ints, Ints, Floats, Floats],
    power_gain: Floats,
    nodes: Ints,
    moments: Floats,
    variance: Floats,
) -> None:
    shares, power = np.empty(len(amplitude)), np.empty(amplitude.shape[1], np.float32)
    least_share = _FAINT * mean_square / FULL_SCALE**2
    for row, node in enumerate(nodes):
        _share_out(power_gain[node], lines, shares)
        power[:] = 0
        steady = 1.0
        for band in range(len(shares)):
            if shares[band] > least_share[band]:
                steady -= shares[band]
                _add_band(amplitude[band], np.float32(shares[band] / mean_square[band]), power)
        _moments(power, np.float32(steady + _FLOOR), moments[row])
        spread = shares[0] ** 2
        for band in range(1, len(shares)):
            spread += shares[band] * (shares[band] + 2 * NEIGHBOUR_CORRELATION * shares[band - 1])
        variance[row] = spread


@compiled(fastmath=True)
def _share_out(gain: Floats, lines: tuple[Ints, Ints, Floats, Floats], shares: Floats) -> None:
    """Lines come in runs that lie between the same two bands."""
    below, starts, lower_power, upper_power = lines
    shares[:] = 0
    total = 1e-300
    for run in range(len(below)):
        lower = upper = 0.0
        for line in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
            lower += gain[line] * lower_power[line]
            upper += gain[line] * upper_power[line]
        shares[below[run]] += lower
        shares[below[run] + 1] += upper
        total += lower + upper
    for band in range(len(shares)):
        shares[band] /= total


@compiled(fastmath=True)
def _add_band(amplitude: NDArray[np.uint16], weight: np.float32, power: NDArray[np.float32]) -> None:
    for frame in range(len(power)):
        value = np.float32(amplitude[frame])
        power[frame] += weight * value * value


@compiled(fastmath=True)
def _moments(power: NDArray[np.float32], steady: np.float32, moments: Floats) -> None:
    first = second = third = fourth = sixth = np.float32(0)
    for frame in range(len(power)):
        p = min(power[frame] + steady, np.float32(_CEILING))
        square = p * p
        cube = square * p
        first += p * np.sqrt(p)
        second += square
        third += cube
        fourth += square * square
        sixth += cube * cube
    for order, total in enumerate((first, second, third, fourth, sixth)):
        moments[order] = total / len(power)
