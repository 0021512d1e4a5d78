"""Features as data: a model stores the arithmetic from its inputs to its features, step by step."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from pydantic import Field

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.manifest import Record

Operator = Literal["sum", "product", "min", "max", "power", "log", "fill", "missing", "equals"]
_SUM, _PRODUCT, _MIN, _MAX, _POWER, _LOG, _FILL, _MISSING, _EQUALS = range(9)
_BLOCK_ROWS = 128


class Step(Record):
    """One named value, from inputs and earlier steps a, b, ... and the constant c.

    sum: c + w₁a + w₂b ...; product, min, max: of c, a, b ...; power: max(a, 0)^c; log: ln max(a, c);
    fill: a, or c if it is not recorded; missing: 1 if a is not recorded; equals: 1 if a is c.
    """

    name: str
    operator: Operator
    of: list[str]
    constant: float
    weights: list[float] = Field(default_factory=list)


class Features:
    """Turns rows of raw inputs into rows of the `chosen` steps."""

    def __init__(self, inputs: Sequence[str], steps: Sequence[Step], chosen: Sequence[str]) -> None:
        slots = {name: slot for slot, name in enumerate(inputs)}
        arguments, weights, starts = [], [], [0]
        for slot, step in enumerate(steps, len(inputs)):
            if step.operator != "sum" and not step.of:
                raise ValueError(f"the feature {step.name} has no argument")
            for name, weight in zip(step.of, step.weights or [1.0] * len(step.of), strict=True):
                arguments.append(slots[name])
                weights.append(weight)
            starts.append(len(arguments))
            slots[step.name] = slot
        self.names = tuple(chosen)
        self._inputs = len(inputs)
        self._program = (
            np.array([get_args(Operator).index(step.operator) for step in steps], np.int64),
            np.array([step.constant for step in steps], float),
            np.array(starts, np.int64),
            np.array(arguments, np.int64),
            np.array(weights, float),
            np.array([slots[name] for name in chosen], np.int64),
        )

    def __call__(self, x: Floats) -> Floats:
        if x.shape[1] != self._inputs:
            raise ValueError(f"expected {self._inputs} inputs, got {x.shape[1]}")
        return _run(np.ascontiguousarray(x, float), *self._program)


@compiled()
def _run(
    x: Floats,
    operators: Ints,
    constants: Floats,
    starts: Ints,
    arguments: Ints,
    weights: Floats,
    chosen: Ints,
) -> Floats:
    rows, inputs = x.shape
    features = np.empty((rows, len(chosen)))
    values = np.empty((inputs + len(operators), min(rows, _BLOCK_ROWS)))
    for first in range(0, rows, _BLOCK_ROWS):
        count = min(_BLOCK_ROWS, rows - first)
        for row in range(count):
            for slot in range(inputs):
                values[slot, row] = x[first + row, slot]
        for step in range(len(operators)):
            slot, operator = inputs + step, operators[step]
            for row in range(count):
                values[slot, row] = constants[step]
            for index in range(starts[step], starts[step + 1]):
                _take_in(operator, values, slot, arguments[index], weights[index], count)
        for row in range(count):
            for column in range(len(chosen)):
                features[first + row, column] = values[chosen[column], row]
    return features


@compiled()
def _take_in(operator: int, values: Floats, slot: int, argument: int, weight: float, count: int) -> None:
    """Each step starts from its constant and takes in one argument after another. NaN carries through."""
    if operator == _SUM:  # Most arguments are terms of sums, and a loop of their own vectorises.
        for row in range(count):
            values[slot, row] += weight * values[argument, row]
    else:
        for row in range(count):
            values[slot, row] = _apply(operator, values[slot, row], values[argument, row])


@compiled()
def _apply(operator: int, so_far: float, value: float) -> float:
    if operator == _PRODUCT:
        return so_far * value
    if operator == _MIN:
        return so_far if so_far < value else value
    if operator == _MAX:
        return so_far if so_far > value else value
    if operator == _POWER:
        if value <= 0:
            return 0.0
        return float(np.sqrt(value) if so_far == 0.5 else value**so_far)
    if operator == _LOG:
        return float(np.log(so_far if value < so_far else value))
    if operator == _FILL:
        return so_far if np.isnan(value) else value
    if operator == _MISSING:
        return 1.0 if np.isnan(value) else 0.0
    return 1.0 if value == so_far else 0.0
