"""Kernel sums: support vector regression, kernel ridge and the mean of a Gaussian process."""

import numpy as np

from models.arrays import Floats
from models.predictors import checks
from models.predictors.base import Predictor

_FUNCTIONS = ("rbf", "matern12", "matern32", "matern52", "poly", "sigmoid")
_MAX_DEGREE = 64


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

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        from scipy.spatial.distance import cdist

        for s in range(0, len(x), 256):
            z = x[s : s + 256]
            if self.function in ("poly", "sigmoid"):
                t = self.gamma * z @ self.points.T + self.constant
                k = t**self.degree if self.function == "poly" else np.tanh(t)
            else:
                q = self.gamma * cdist(z, self.points, "sqeuclidean")
                r = np.sqrt(q)
                f = {"matern32": 1 + r, "matern52": 1 + r + q / 3}.get(self.function, 1)
                k = np.exp(-q) if self.function == "rbf" else f * np.exp(-r)
            y[s : s + 256] += weight * (k @ self.weights + self.offset)
