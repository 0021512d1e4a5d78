"""Kernel sums: support vector regression, kernel ridge and the mean of a Gaussian process."""

import math

import numpy as np

from models.arrays import Floats
from models.compiled import compiled
from models.predictors import checks
from models.predictors.base import Predictor

_FUNCTIONS = ("rbf", "matern12", "matern32", "matern52", "poly", "sigmoid")
_RBF, _MATERN12, _MATERN32, _MATERN52, _POLY, _SIGMOID = range(len(_FUNCTIONS))
_MAX_DEGREE = 64
_FEATURES_A_PASS = 4
_LOG2_E = math.log2(math.e)
_EXP2_SERIES = tuple(math.log(2) ** power / math.factorial(power) for power in range(12, -1, -1))


class KernelSum(Predictor):
    """y = offset + Σ weights[i] · k(x, points[i]), where `function` names k(x, p). With r² = gamma·|x − p|²:

    rbf       exp(−r²)                            poly      (gamma·x·p + constant)^degree
    matern12  exp(−r)                             sigmoid   tanh(gamma·x·p + constant)
    matern32  (1 + r)·exp(−r)
    matern52  (1 + r + r²/3)·exp(−r)
    """

    kind = "kernel_sum"
    stored = ("function", "points", "weights", "gamma", "offset", "constant", "degree")

    def __init__(
        self,
        function: str,
        points: Floats,
        weights: Floats,
        gamma: float,
        offset: float = 0.0,
        constant: float = 0.0,
        degree: int = 1,
    ):
        self.function = checks.choice("function", function, _FUNCTIONS)
        self.points = checks.array("points", points, (None, None))
        self.weights = checks.array("weights", weights, (len(points),))
        self.gamma = checks.number("gamma", gamma)
        if gamma < 0:
            raise ValueError(f"gamma may not be negative, got {gamma}")
        self.offset = checks.number("offset", offset)
        self.constant = checks.number("constant", constant)
        self.degree = checks.count("degree", degree, 0, _MAX_DEGREE)
        self.feature_count = points.shape[1]
        self._columns = np.pad(self.points, [(0, 0), (0, -self.feature_count % _FEATURES_A_PASS)]).T.copy()
        self._code = _FUNCTIONS.index(function)

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        _add_sums(
            self._code,
            self.gamma,
            self.constant,
            self.degree,
            self._columns,
            self.weights,
            self.offset,
            x,
            weight,
            y,
        )


@compiled(fastmath=True)
def _decay(t: float) -> float:
    """exp(−t) for t ≥ 0, within 3e-16. Unlike the C library's, it lets a loop be vectorised."""
    exponent = -min(t * _LOG2_E, 500.0)
    whole = np.rint(exponent)
    series = 0.0
    for coefficient in _EXP2_SERIES:
        series = series * (exponent - whole) + coefficient
    return series * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)


@compiled(fastmath=True)
def _compare(by_distance: bool, row: Floats, columns: Floats, out: Floats) -> None:
    """|row − point|² or row · point, for each point. Four features a pass save loads and stores of `out`."""
    for point in range(len(out)):
        out[point] = 0.0
    for j in range(0, len(row), _FEATURES_A_PASS):
        a, b, c, d = row[j], row[j + 1], row[j + 2], row[j + 3]
        for point in range(len(out)):
            p, q, r, s = (
                columns[j, point],
                columns[j + 1, point],
                columns[j + 2, point],
                columns[j + 3, point],
            )
            if by_distance:
                out[point] += (a - p) ** 2 + (b - q) ** 2 + (c - r) ** 2 + (d - s) ** 2
            else:
                out[point] += a * p + b * q + c * r + d * s


@compiled(fastmath=True)
def _radial_sum(code: int, gamma: float, squares: Floats, weights: Floats) -> float:
    total = 0.0
    if code == _RBF:
        for point in range(len(weights)):
            total += weights[point] * _decay(gamma * squares[point])
        return total
    first, second = 1.0 if code >= _MATERN32 else 0.0, 1 / 3 if code == _MATERN52 else 0.0
    for point in range(len(weights)):
        r = math.sqrt(min(gamma * squares[point], 1e6))
        total += weights[point] * (1 + r * (first + r * second)) * _decay(r)
    return total


@compiled(fastmath=True)
def _sigmoid_sum(gamma: float, constant: float, products: Floats, weights: Floats) -> float:
    total = 0.0
    for point in range(len(weights)):
        t = gamma * products[point] + constant
        decay = _decay(2 * abs(t))
        total += weights[point] * math.copysign((1 - decay) / (1 + decay), t)
    return total


@compiled(fastmath=True)
def _power_sum(
    gamma: float, constant: float, degree: int, products: Floats, weights: Floats, terms: Floats
) -> float:
    for point in range(len(weights)):
        terms[point] = weights[point]
    for _ in range(degree):
        for point in range(len(weights)):
            terms[point] *= gamma * products[point] + constant
    total = 0.0
    for point in range(len(weights)):
        total += terms[point]
    return total


@compiled()
def _add_sums(
    code: int,
    gamma: float,
    constant: float,
    degree: int,
    columns: Floats,
    weights: Floats,
    offset: float,
    x: Floats,
    weight: float,
    y: Floats,
) -> None:
    padded, compared, scratch = np.zeros(len(columns)), np.empty(len(weights)), np.empty(len(weights))
    for row in range(len(x)):
        for j in range(x.shape[1]):
            padded[j] = x[row, j]
        _compare(code < _POLY, padded, columns, compared)
        if code == _POLY:
            total = _power_sum(gamma, constant, degree, compared, weights, scratch)
        elif code == _SIGMOID:
            total = _sigmoid_sum(gamma, constant, compared, weights)
        else:
            total = _radial_sum(code, gamma, compared, weights)
        y[row] += weight * (offset + total)
