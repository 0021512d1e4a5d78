"""Features -> each target's value, and the scale of its error."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models.alloy.parameters import Target
from models.alloy.vocabulary import TYS, UTS
from models.arrays import Array, Flags, Floats, Ints
from models.compiled import compiled
from models.predictors import Predictor

SUPPORT_FLOOR = 0.1
SCORE_LEVELS = np.linspace(0.005, 0.995, 199)
"""At which the quantiles of the held-out (measured − value) / scale are stored."""


class Estimate(NamedTuple):
    """Each [rows, targets]."""

    value: Floats
    scale: Floats


class Support:
    """How many training rows lie near a point, from the centres and counts of their clusters."""

    def __init__(self, centres: Floats, counts: Floats, bandwidth: float) -> None:
        if centres.ndim != 2 or counts.ndim != 2 or len(centres) != counts.shape[1]:
            raise ValueError("the clusters' centres and counts do not match")
        self.centres, self.counts, self.bandwidth = centres, counts, bandwidth
        self._by_feature = np.ascontiguousarray(centres.T, np.float32)
        self._counts = np.ascontiguousarray(counts, np.float32)

    def __call__(self, features: Floats) -> Floats:
        """[rows, kinds of count]"""
        if features.shape[1] != len(self._by_feature):
            raise ValueError("the clusters do not match the features")
        return _support(features, self._by_feature, self._counts, self.bandwidth)


@compiled(fastmath=True)
def _support(features: Floats, centres: Array, counts: Array, bandwidth: float) -> Floats:
    """Σ count / (1 + d² / bandwidth)³: like a Gaussian nearby, but still falling far away."""
    support = np.empty((len(features), len(counts)))
    nearness = np.empty(centres.shape[1], np.float32)
    one, inverse = np.float32(1), np.float32(1 / bandwidth)
    for row in range(len(features)):
        nearness[:] = 0
        for feature in range(len(centres)):
            value = np.float32(min(max(features[row, feature], -1e4), 1e4))
            for centre in range(len(nearness)):
                nearness[centre] += (value - centres[feature, centre]) ** 2
        for centre in range(len(nearness)):
            nearness[centre] = (one / (one + nearness[centre] * inverse)) ** 3
        for kind in range(len(counts)):
            total = np.float32(0)
            for centre in range(len(nearness)):
                total += counts[kind, centre] * nearness[centre]
            support[row, kind] = total
    return support


class Ensemble:
    """`support` counts the rows of each target, and then the lab's own."""

    def __init__(
        self,
        targets: Sequence[Target],
        predictors: Mapping[str, Predictor],
        support: Support,
        feature_names: Sequence[str],
    ) -> None:
        self.targets, self.predictors, self.support = tuple(targets), predictors, support
        self.names = tuple(target.name for target in targets)
        if len(support.counts) != len(targets) + 1:
            raise ValueError("the clusters' counts do not match the targets")
        calibrations = [target.calibration for target in targets]
        self._half_widths = np.array([each.half_width for each in calibrations])
        self._terms = np.array(
            [[c.intercept, c.by_value, c.value_floor, c.by_support, c.by_own_support] for c in calibrations]
        )
        self._by_feature = np.zeros((len(targets), len(feature_names)))
        for weights, calibration in zip(self._by_feature, calibrations, strict=True):
            for name, weight in calibration.by_feature.items():
                weights[list(feature_names).index(name)] = weight
        self._squared = np.array([target.squared for target in targets])
        self._ordered = self.names[:2] == (TYS.name, UTS.name)
        self._all = np.arange(len(targets))

    def estimate(self, features: Floats, names: Sequence[str] = ()) -> Estimate:
        """For the named targets, or else all. No value is negative, and TYS is at most UTS."""
        wanted = np.array([self.names.index(name) for name in names]) if names else self._all
        raw = np.zeros((len(self.names), len(features)))
        for index, name in enumerate(self.names):
            if not names or name in names or (name == UTS.name and TYS.name in names):
                raw[index] = self.predictors[name].predict(features)
        parts = self._squared, self._ordered, self._terms, self._by_feature
        return Estimate(*_estimate(raw, wanted, features, self.support(features), *parts))

    def intervals(self, estimate: Estimate) -> Floats:
        """[targets, 3, rows]: the value and the ends of its 90% interval, for an estimate of all targets."""
        return _intervals(estimate.value, estimate.scale, self._half_widths, self._ordered)


@compiled()
def _estimate(
    raw: Floats,
    wanted: Ints,
    features: Floats,
    support: Floats,
    squared: Flags,
    ordered: bool,
    terms: Floats,
    by_feature: Floats,
) -> tuple[Floats, Floats]:
    value = np.empty((len(features), len(wanted)))
    scale = np.empty_like(value)
    for column, target in enumerate(wanted):
        intercept, by_value, value_floor, by_support, by_own_support = terms[target]
        used = np.nonzero(by_feature[target])[0]
        for row in range(len(features)):
            predicted = max(raw[target, row], 0.0)
            if squared[target]:
                predicted *= predicted
            if ordered and target == 0:
                predicted = min(predicted, max(raw[1, row], 0.0) ** (2 if squared[1] else 1))
            own = support[row, -1]
            exponent = intercept + by_own_support * own / (1 + own)
            exponent += by_value * math.log(predicted + value_floor)
            exponent -= by_support * math.log(support[row, target] + SUPPORT_FLOOR)
            for feature in used:
                exponent += by_feature[target, feature] * features[row, feature]
            value[row, column], scale[row, column] = predicted, math.exp(exponent)
    return value, scale


@compiled()
def _intervals(value: Floats, scale: Floats, half_widths: Floats, ordered: bool) -> Floats:
    rows, targets = value.shape
    ends = np.empty((targets, 3, rows))
    for row in range(rows):
        for target in range(targets):
            centre, half = value[row, target], half_widths[target] * scale[row, target]
            ends[target, 0, row] = centre
            ends[target, 1, row] = max(centre - half, 0.0)
            ends[target, 2, row] = centre + half
        if ordered:
            ends[0, 1, row] = min(ends[0, 1, row], ends[1, 1, row])
            ends[0, 2, row] = min(ends[0, 2, row], ends[1, 2, row])
    return ends
