"""Fitted arrays in, numbers out: the regressors that stored models are made of."""

from models.predictors.base import Predictor
from models.predictors.kernel import KernelSum
from models.predictors.neighbours import Neighbours
from models.predictors.network import Network, linear
from models.predictors.packing import pack, unpack
from models.predictors.transforms import Polynomial, Scaled
from models.predictors.trees import Trees
from models.predictors.weighted import WeightedSum, vote

__all__ = [
    "KernelSum",
    "Neighbours",
    "Network",
    "Polynomial",
    "Predictor",
    "Scaled",
    "Trees",
    "WeightedSum",
    "linear",
    "pack",
    "unpack",
    "vote",
]
