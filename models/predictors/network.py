"""Multi-layer perceptrons, and linear models as the case with no hidden layer."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats
from models.compiled import compiled
from models.predictors import checks
from models.predictors.base import CHUNK_ROWS, Predictor

_ACTIVATIONS = ("identity", "relu", "tanh", "logistic")


class Network(Predictor):
    """Each layer is z @ weights[inputs, outputs] + biases, with `activation` between layers. One output."""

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
        self._floor = 0.0 if activation == "relu" else -np.inf
        self._tanh = activation in ("tanh", "logistic")
        layers = list(zip(self.weights, self.biases, strict=True))
        if activation == "logistic":
            layers = _logistic_as_tanh(layers)
        self._hidden = layers[:-1]
        self._output_weights, self._output_bias = layers[-1][0].ravel(), layers[-1][1].item()

    def _add(self, x: Floats, weight: float, y: Floats) -> None:
        if len(x) > CHUNK_ROWS:
            return self._add_in_chunks(x, weight, y)
        if self._hidden:
            x = self._last_hidden(x)
        return _add_output(x, self._output_weights, self._output_bias, weight, y)

    @np.errstate(all="ignore")  # An overflow shows in the answer, as with every predictor.
    def _last_hidden(self, z: Floats) -> Floats:
        for weights, biases in self._hidden:
            z = z.dot(weights)
            _shift(z, biases, self._floor)
            if self._tanh:
                np.tanh(z, z)
        return z


def linear(coefficients: Floats, intercept: float) -> Network:
    """y = x · coefficients + intercept."""
    return Network([np.reshape(coefficients, (-1, 1))], [np.full(1, intercept, np.float64)], "identity")


def _logistic_as_tanh(layers: list[tuple[Floats, Floats]]) -> list[tuple[Floats, Floats]]:
    """The same network for tanh, which numpy vectorises: logistic(z) = (1 + tanh(z/2)) / 2."""
    layers = layers[:1] + [(weights / 2, biases + weights.sum(axis=0) / 2) for weights, biases in layers[1:]]
    return [(weights / 2, biases / 2) for weights, biases in layers[:-1]] + layers[-1:]


@compiled()
def _shift(z: Floats, biases: Floats, floor: float) -> None:
    for row in range(len(z)):
        for unit in range(len(biases)):
            value = z[row, unit] + biases[unit]
            z[row, unit] = floor if value < floor else value


@compiled(fastmath=True)
def _add_output(z: Floats, weights: Floats, bias: float, weight: float, y: Floats) -> None:
    for row in range(len(z)):
        total = bias
        for unit in range(len(weights)):
            total += z[row, unit] * weights[unit]
        y[row] += weight * total
