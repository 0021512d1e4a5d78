"""Sums of decision trees: forests, boosting, or a single tree."""

import numpy as np

from models.arrays import Array, Floats
from models.compiled import compiled
from models.predictors import checks
from models.predictors.base import Predictor

LEAF = -1


class Trees(Predictor):
    """y = offset + scale · Σ the value of the leaf that x reaches in each tree.

    The trees follow one another, `sizes` nodes each, in breadth-first order: a tree's k-th split has its
    nodes 2k + 1 and 2k + 2 as children. `features` has an entry for each node, −1 for a leaf; `thresholds`
    one for each split; `values` one for each leaf. A row takes the first child if its feature, rounded to the
    type of `thresholds` (float32 or float64), is at most the threshold.
    """

    kind = "trees"
    stored = ("feature_count", "sizes", "features", "thresholds", "values", "scale", "offset")

    def __init__(
        self,
        feature_count: int,
        sizes: Array,
        features: Array,
        thresholds: Array,
        values: Array,
        scale: float,
        offset: float,
    ):
        self.feature_count = checks.count("feature_count", feature_count, 1, np.iinfo(np.int16).max)
        self.sizes = checks.array("sizes", sizes, (None,), np.int32)
        self.features = checks.array("features", features, (int(self.sizes.sum()),), np.int16)
        if self.sizes.min() < 1 or self.features.min() < LEAF or self.features.max() >= feature_count:
            raise ValueError(f"every tree needs a root, and every split one of the {feature_count} features")
        splits = self.features != LEAF
        self.thresholds = checks.array("thresholds", thresholds, (int(splits.sum()),), np.float32, np.float64)
        self.values = checks.array("values", values, (len(splits) - len(thresholds),), np.float32)
        self.scale = checks.number("scale", scale)
        self.offset = checks.number("offset", offset)
        self._roots = np.cumsum(self.sizes) - self.sizes
        before = np.cumsum(splits) - splits
        self._children = np.repeat(self._roots - 2 * before[self._roots], self.sizes) + 2 * before + 1
        if (2 * np.add.reduceat(splits, self._roots) + 1 != sizes).any() or (
            self._children <= np.arange(len(splits))
        )[splits].any():
            raise ValueError("the nodes do not form trees")
        self._numbers = np.empty(len(splits))
        self._numbers[splits] = thresholds
        self._numbers[~splits] = values

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        single = self.thresholds.itemsize == 4
        _walk(x, single, self._roots, self.features, self._children, self._numbers, weight * self.scale, y)
        y += weight * self.offset


@compiled()
def _walk(
    x: Floats,
    single: bool,
    roots: Array,
    features: Array,
    children: Array,
    numbers: Floats,
    w: float,
    y: Floats,
) -> None:
    for root in roots:
        for row in range(len(x)):
            node = root
            while features[node] != LEAF:
                value = x[row, features[node]]
                node = children[node] + ((np.float32(value) if single else value) > numbers[node])
            y[row] += w * numbers[node]
