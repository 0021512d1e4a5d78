"""Predictors added together."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats
from models.predictors import checks
from models.predictors.base import Predictor


class WeightedSum(Predictor):
    """y = offset + Σ weights[i] · members[i](x)."""

    kind = "weighted_sum"
    stored = ("members", "weights", "offset")

    def __init__(self, members: Sequence[Predictor], weights: Sequence[float] | Floats, offset: float = 0.0):
        self.members = tuple(checks.predictor("a member", member) for member in members)
        self.weights = tuple(checks.number("a weight", weight) for weight in weights)
        self.offset = checks.number("offset", offset)
        widths = {member.feature_count for member in self.members}
        if len(widths) != 1 or len(self.weights) != len(self.members):
            raise ValueError(
                "a weighted sum needs members that take the same features, and a weight for each"
            )
        self.feature_count = widths.pop()
        self._terms = [term for term in zip(self.members, self.weights, strict=True) if term[1]]

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        for member, share in self._terms:
            member._add(x, weight * share, y)
        if self.offset:
            y += weight * self.offset


def vote(members: Sequence[Predictor], weights: Sequence[float] | Floats) -> WeightedSum:
    """The weighted mean of the members."""
    return WeightedSum(members, np.divide(weights, np.sum(weights)))
