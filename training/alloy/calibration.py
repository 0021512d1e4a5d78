"""Intervals from held-out errors: how their size varies, and the conformal factor on it."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from models.alloy.ensemble import SUPPORT_FLOOR
from models.alloy.parameters import Calibration
from models.arrays import Floats, Ints
from training.evaluation import conformal_quantile

_MOST_CLUSTERS = 48
_LEAST_IN_CLUSTER = 3
# An interval widens where data is thin even if the few held-out rows there happened to be met.
_LEAST_BY_SUPPORT = 0.1
_PRIOR_ROWS = 5.0


def cluster_centres(features: Floats, seed: int) -> Floats:
    """Each is the mean of several different rows, so none gives a row away."""
    distinct = np.unique(features, axis=0)
    count = int(np.clip(len(distinct) // 5, 1, _MOST_CLUSTERS))
    labels = KMeans(count, n_init=1, random_state=seed).fit_predict(distinct)
    sizes = np.bincount(labels)
    large = np.flatnonzero(sizes >= min(_LEAST_IN_CLUSTER, len(distinct)))
    return np.array([distinct[labels == label].mean(axis=0) for label in large])


def nearest_centres(features: Floats, centres: Floats) -> tuple[Ints, float]:
    """Each row's cluster, and the bandwidth: a few times the typical squared distance to a centre."""
    squares = cdist(features, centres, "sqeuclidean")
    return squares.argmin(axis=1), max(4 * float(squares.min(axis=1).mean()), 1e-3)


def calibrate(
    errors: Floats,
    values: Floats,
    support: Floats,
    own_support: Floats,
    features: dict[str, Floats],
    weights: Floats,
) -> tuple[Calibration, Floats]:
    """The calibration, and the signed scores error / scale. Every argument is held out.

    The scale is the most likely one for Laplace errors; the factor is split conformal on the scores.
    """
    floor = max(0.1 * float(values.mean()), 1e-9)
    sizes = np.maximum(np.abs(errors), 1e-6 * floor)
    terms = np.column_stack(
        [
            np.log(values + floor),
            -np.log(support + SUPPORT_FLOOR),
            own_support / (1 + own_support),
            *features.values(),
        ]
    )
    centred = terms - terms.mean(axis=0)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        """With the intercept at its best for these coefficients."""
        ratios = weights * sizes * np.exp(-centred @ coefficients)
        value = weights.sum() * np.log(ratios.sum()) + weights @ centred @ coefficients
        slope = (weights - weights.sum() * ratios / ratios.sum()) @ centred
        return value + _PRIOR_ROWS / 2 * coefficients @ coefficients, slope + _PRIOR_ROWS * coefficients

    bounds = [(0.0, 1.0), (_LEAST_BY_SUPPORT, 0.5), (-3.0, 0.0)] + [(-3.0, 3.0)] * len(features)
    coefficients = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    shape = np.exp(terms @ coefficients)
    level = float(np.average(sizes / shape, weights=weights))
    scores = errors / (level * shape)
    by_value, by_support, by_own_support, *by_feature = coefficients.tolist()
    calibration = Calibration(
        intercept=np.log(level),
        by_value=by_value,
        value_floor=floor,
        by_support=by_support,
        by_own_support=by_own_support,
        by_feature=dict(zip(features, by_feature, strict=True)),
        half_width=conformal_quantile(np.abs(scores)),
    )
    return calibration, scores
