"""The whole procedure on some rows: tune, blend, calibrate. Assessment repeats it inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from models.alloy.ensemble import Ensemble, Support
from models.alloy.parameters import Target
from models.alloy.vocabulary import ELONGATION
from models.arrays import Floats, Ints
from models.predictors import WeightedSum
from training.alloy.blend import Blend, fit_blend
from training.alloy.calibration import calibrate, cluster_centres, nearest_centres
from training.alloy.contenders import Contender
from training.alloy.dataset import BY_SYSTEM, Dataset
from training.alloy.features import FeatureSet
from training.evaluation import Split, grouped_folds
from training.export import export


@dataclass(frozen=True)
class Plan:
    data: Dataset
    features: FeatureSet
    contenders: Sequence[Contender]
    square_root_of_elongation: bool
    """Elongation is skewed and scatters more where it is high; its root does neither."""
    seed: int


@dataclass(frozen=True)
class Fit:
    ensemble: Ensemble
    blends: list[Blend]
    scores: Floats
    """[rows, targets]: the out-of-fold error over its scale; NaN where not measured or not fitted to."""


def fit_rows(plan: Plan, rows: Ints, folds: int) -> Fit:
    # One thread keeps the sums, and so the model, the same on any number of cores.
    with threadpool_limits(1), sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        return _fit_rows(plan, rows, folds)


def _fit_rows(plan: Plan, rows: Ints, fold_count: int) -> Fit:
    data, features = plan.data, plan.features.values
    parts = [part for part in (rows[data.own[rows]], rows[~data.own[rows]]) if len(part)]
    centres = np.vstack([cluster_centres(features[part], plan.seed) for part in parts])
    clusters = np.zeros(len(features), np.int64)
    clusters[rows], bandwidth = nearest_centres(features[rows], centres)

    def support_of(kept: Ints) -> Support:
        own = data.own[:, np.newaxis] & data.is_mixed
        kinds = np.hstack([data.weights * ~np.isnan(data.y), own])[kept]
        return Support(
            centres, np.array([np.bincount(clusters[kept], k, len(centres)) for k in kinds.T]), bandwidth
        )

    targets, blends, scores = [], [], np.full(data.y.shape, np.nan)
    for index, field in enumerate(data.targets):
        measured = rows[~np.isnan(data.y[rows, index])]
        x, y, weights = features[measured], data.y[measured, index], data.weights[measured, index]
        folds = _inner_folds(data, measured, fold_count, plan.seed)
        squared = plan.square_root_of_elongation and field is ELONGATION
        blend = fit_blend(
            plan.contenders, x, np.sqrt(y) if squared else y, weights, folds, plan.seed, data.own.any()
        )
        values = np.maximum(blend.out_of_fold, 0) ** (2 if squared else 1)
        support = np.empty((len(measured), len(data.targets) + 1))
        for train, held_out in folds:
            support[held_out] = support_of(measured[train])(x[held_out])
        routes = {name: x[:, plan.features.names.index(name)] for name in plan.features.routes}
        calibration, scores[measured, index] = calibrate(
            y - values, values, support[:, index], support[:, -1] * data.own[measured], routes, weights
        )
        targets.append(Target(name=field.name, squared=squared, calibration=calibration))
        blends.append(blend)
    predictors = {target.name: _predictor(blend) for target, blend in zip(targets, blends, strict=True)}
    return Fit(Ensemble(targets, predictors, support_of(rows), plan.features.names), blends, scores)


def _inner_folds(data: Dataset, rows: Ints, count: int, seed: int) -> list[Split]:
    """A lab's rows go by the main split and public ones by alloy system; singly if too few groups are left."""
    own = data.own[rows]
    fold_of_row = np.zeros(len(rows), np.int64)
    for part, split in ((np.flatnonzero(own), data.main_split), (np.flatnonzero(~own), BY_SYSTEM)):
        groups = data.groups[split][rows[part]]
        if len(part) > 1:
            if len(part) - np.bincount(groups).max() < 4:
                groups = part
            for fold, (_, held_out) in enumerate(grouped_folds(groups, count, seed)):
                fold_of_row[part[held_out]] = fold
    return [
        (np.flatnonzero(fold_of_row != k), np.flatnonzero(fold_of_row == k)) for k in np.unique(fold_of_row)
    ]


def _predictor(blend: Blend) -> WeightedSum:
    coefficients, estimators = zip(*blend.terms, strict=True)
    return WeightedSum([export(estimator) for estimator in estimators], coefficients)
