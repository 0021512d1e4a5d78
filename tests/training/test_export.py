"""Each predictor is held to the scikit-learn estimator that it was exported from."""

import json
import pickle

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    AdaBoostRegressor,
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern, RationalQuadratic, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, QuantileTransformer, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from models.predictors import pack, unpack
from training.export import export

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def scaled(estimator):
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), estimator), transformer=StandardScaler()
    )


def process(kernel, **options):
    return make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, optimizer=None, **options))


TREES = {
    "tree": DecisionTreeRegressor(random_state=0),
    "forest": RandomForestRegressor(7, random_state=0),
    "extra trees": ExtraTreesRegressor(19, max_leaf_nodes=40, random_state=0),
    "boosting": GradientBoostingRegressor(n_estimators=20, random_state=0),
    "huber boosting": GradientBoostingRegressor(loss="huber", n_estimators=5, max_depth=7, random_state=0),
    "histogram boosting": HistGradientBoostingRegressor(max_iter=10, min_samples_leaf=3),
}
ESTIMATORS = {
    **TREES,
    **{
        f"{activation} network": scaled(
            MLPRegressor(hidden_layer_sizes=(21, 6), activation=activation, max_iter=5, random_state=0)
        )
        for activation in ("identity", "relu", "tanh", "logistic")
    },
    **{
        f"{kernel} svr": scaled(SVR(kernel=kernel, coef0=0.3))
        for kernel in ("linear", "poly", "rbf", "sigmoid")
    },
    "svr without support vectors": scaled(SVR(epsilon=100)),
    "neighbours": scaled(KNeighborsRegressor(4)),
    "neighbours by distance": scaled(KNeighborsRegressor(9, weights="distance", algorithm="kd_tree")),
    "least squares": linear_model.LinearRegression(),
    "lasso": scaled(linear_model.Lasso(0.01, fit_intercept=False)),
    "elastic net": scaled(linear_model.ElasticNet(0.01)),
    "polynomial ridge": make_pipeline(MinMaxScaler((-1, 1)), PolynomialFeatures(3), linear_model.Ridge()),
    "half a scaler": make_pipeline(StandardScaler(with_mean=False), "passthrough", SVR()),
    "min-max target": TransformedTargetRegressor(TREES["forest"], transformer=MinMaxScaler((1, 3))),
    "kernel ridge": scaled(KernelRidge(1e-6, kernel="rbf")),
    "matern ridge": scaled(KernelRidge(0.01, kernel=Matern(2.0))),
    **{
        f"matern {nu} process": process(Matern(1.5, nu=nu) * 2.0 + WhiteKernel(0.01), normalize_y=True)
        for nu in (0.5, 1.5, 2.5)
    },
    "sum of kernels": process(3.0 * RBF(2.0) + 0.5 * DotProduct() + 4.0, alpha=1e-3, normalize_y=True),
    "vote": VotingRegressor(
        [
            *TREES.items(),
            ("unused", "drop"),
            ("svr", scaled(SVR())),
            ("knn", scaled(KNeighborsRegressor())),
            ("mlp", scaled(MLPRegressor(max_iter=5, random_state=0))),
        ],
        weights=[1, 2, 3, 0, 5, 6, 7, 8, 9, 10],
    ),
}


def problem(seed):
    """Training rows, their target and new rows, on scales and offsets that differ by orders of magnitude."""
    rng = np.random.default_rng(seed)
    features = [1, 3, 11][seed % 3]
    unit = rng.normal(size=(500, features))
    x = (unit + rng.normal(size=features) * 30) * 10.0 ** rng.uniform(-3, 3, features)
    y = np.sin(2 * unit[:, 0]) + unit[:, -1] * unit[:, features // 2] + rng.normal(0, 0.1, len(x))
    y = (y + rng.normal() * 1000) * 10.0 ** rng.uniform(-2, 4)
    return x[:150], y[:150], x[150:]


def assert_same_answers(predictor, estimator, x, y):
    np.testing.assert_allclose(predictor.predict(x), estimator.predict(x), rtol=0, atol=1e-6 * y.std())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_stored_predictor_answers_as_its_estimator(name, seed):
    x, y, new = problem(seed)
    estimator = clone(ESTIMATORS[name]).fit(x, y)
    spec, arrays = pack(export(estimator), "p.")
    assert all(key.startswith("p.") for key in arrays)
    predictor = pickle.loads(pickle.dumps(unpack(json.loads(json.dumps(spec)), arrays)))
    assert predictor.feature_count == x.shape[1]
    for rows in (x, new, new[:1], new[1:4], new[:67]):
        assert_same_answers(predictor, estimator, rows, y)
    assert predictor.predict(new[:0]).shape == (0,)


def splits(estimator):
    if isinstance(estimator, HistGradientBoostingRegressor):
        nodes = np.concatenate([stage.nodes for (stage,) in estimator._predictors])
        return nodes["feature_idx"], nodes["num_threshold"]
    trees = [member.tree_ for member in np.ravel(getattr(estimator, "estimators_", estimator))]
    features = np.concatenate([tree.feature for tree in trees])
    return features[features >= 0], np.concatenate([tree.threshold for tree in trees])[features >= 0]


@pytest.mark.parametrize("seed", range(3, 6))
@pytest.mark.parametrize("name", TREES)
def test_inputs_on_and_beside_thresholds_go_the_estimators_way(name, seed):
    x, y, new = problem(seed)
    estimator = clone(TREES[name]).fit(x, y)
    predictor = export(estimator)
    features, thresholds = splits(estimator)
    single = thresholds.astype(np.float32)
    beside = [np.nextafter(single, np.float32(side)).astype(float) for side in (-np.inf, np.inf)]
    halfway = [(single + other) / 2 for other in beside]  # Where rounding to float32 tips over.
    for values in (thresholds, single.astype(float), *beside, *halfway):
        for nudged in (values, np.nextafter(values, -np.inf), np.nextafter(values, np.inf)):
            rows = np.resize(new, (len(features), x.shape[1]))
            rows[np.arange(len(rows)), features] = nudged
            assert_same_answers(predictor, estimator, rows, y)
            assert_same_answers(predictor, estimator, rows[:1], y)


@pytest.mark.parametrize("name", TREES)
def test_a_constant_target_stays_constant(name):
    x, _, new = problem(1)
    assert export(clone(TREES[name]).fit(x, np.full(len(x), 7.5))).predict(new) == pytest.approx(
        7.5, abs=1e-12
    )


def test_each_feature_keeps_its_own_length_scale():
    x, y, new = problem(1)
    estimator = process(Matern([0.5, 2.0, 9.0], nu=2.5), normalize_y=True).fit(x, y)
    assert_same_answers(export(estimator), estimator, new, y)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (AdaBoostRegressor(n_estimators=2), "AdaBoostRegressor"),
        (GradientBoostingRegressor(n_estimators=2, init=linear_model.Ridge()), "initial estimator"),
        (HistGradientBoostingRegressor(loss="poisson", max_iter=2), "poisson"),
        (MLPRegressor(loss="poisson", max_iter=2), "poisson"),
        (linear_model.PoissonRegressor(), "PoissonRegressor"),
        (KNeighborsRegressor(p=1), "manhattan"),
        (KernelRidge(kernel="laplacian"), "laplacian"),
        (process(RationalQuadratic()), "RationalQuadratic"),
        (process(Matern(nu=1.0)), "Matern"),
        (make_pipeline(QuantileTransformer(n_quantiles=5), SVR()), "QuantileTransformer"),
        (make_pipeline(MinMaxScaler(clip=True), SVR()), "clip"),
        (TransformedTargetRegressor(func=np.log, inverse_func=np.exp), "FunctionTransformer"),
    ],
)
def test_what_would_answer_differently_is_refused(estimator, cause):
    x = np.random.default_rng(0).uniform(1, 2, (30, 2))
    with pytest.raises(ValueError, match=cause):
        export(estimator.fit(x, x.sum(axis=1)))


@pytest.mark.parametrize(
    "estimator", [TREES["forest"], linear_model.Ridge(), KNeighborsRegressor(), KernelRidge(kernel="rbf")]
)
def test_several_targets_are_refused(estimator):
    x = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(ValueError, match=r"more than one target|shape"):
        export(clone(estimator).fit(x, x))
