"""Multi-layer perceptrons, and linear models as the case with no hidden layer."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats
from models.predictors import checks
from models.predictors.base import Predictor

_ACTIVATIONS = {
    "identity": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "logistic": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
}


class Network(Predictor):
    """Each layer is z @ weights[inputs, outputs] + biases, with `activation` between layers and one output."""

    kind = "network"
    stored = ("weights", "biases", "activation")

    def __init__(self, weights: Sequence[Floats], biases: Sequence[Floats], activation: str):
        self.weights = tuple(checks.array("weights", layer, (None, None)) for layer in weights)
        widths = [len(layer) for layer in self.weights] + [1]
        if not 0 < len(weights) == len(biases) or [layer.shape[1] for layer in weights] != widths[1:]:
            raise ValueError(
                "each layer needs biases and must feed the next, and the last must give one output"
            )
        self.biases = tuple(
            checks.array("biases", layer, (width,)) for layer, width in zip(biases, widths[1:], strict=True)
        )
        self.activation = checks.choice("activation", activation, _ACTIVATIONS)
        self.feature_count = widths[0]

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = _ACTIVATIONS[self.activation](x @ weights + biases)
        y += weight * (x @ self.weights[-1] + self.biases[-1])[:, 0]


def linear(coefficients: Floats, intercept: float) -> Network:
    """y = x · coefficients + intercept."""
    return Network([np.reshape(coefficients, (-1, 1))], [np.full(1, intercept, np.float64)], "identity")
