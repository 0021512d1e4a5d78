"""k nearest neighbours."""

import numpy as np

from models.arrays import Floats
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

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        from scipy.spatial import KDTree

        d, i = KDTree(self.points).query(x, list(range(1, self.count + 1)))
        w = np.ones_like(d) if self.weighting == "uniform" else 1 / np.maximum(d, 1e-150)
        y += weight * (w * self.values[i]).sum(1) / w.sum(1)
