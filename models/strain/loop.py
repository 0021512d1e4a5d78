"""The `loop` operation: whole predicted loops, with their band and their metrics."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pydantic

from models.answer import Answer
from models.arrays import Floats
from models.errors import InputError
from models.operation import Operation
from models.options import Count, Positive, Vector
from models.prediction import IN_DOMAIN, DomainOptions, Outside, in_domain
from models.strain.atlas import STRESS
from models.strain.fields import CYCLE, FREQUENCY_HZ, LOADING, PREDICTED_STRAIN, STRESS_MPA
from models.strain.metrics import SIZED_METRICS, loop_metrics
from models.strain.model import StrainModel
from models.tables.columns import check
from models.tables.fields import with_interval
from models.tables.source import Source

_BANDED = [metric for metric in SIZED_METRICS if metric.unit == "%"]
_METRICS = dict.fromkeys(field.name for field in (*SIZED_METRICS, *with_interval(*_BANDED)))


class LoopOptions(DomainOptions):
    cycle: Vector = pydantic.Field(description="The cycles whose loops to predict")
    frequency_hz: Positive | None = pydantic.Field(
        None, description="Loading frequency; required where the model has several"
    )
    points: Annotated[Count, pydantic.Field(ge=8, le=100_000)] = pydantic.Field(
        200, description="Points in each loop"
    )


LoopMetrics = pydantic.create_model(  # type: ignore[call-overload]
    "LoopMetrics",
    __doc__="Columns with a row for each loop, measured as `analyze` measures a recorded one.",
    cycle=list[float],
    in_domain=list[bool],
    **dict.fromkeys(_METRICS, list[float]),
)
LoopDetails = pydantic.create_model("LoopDetails", metrics=LoopMetrics)


def loop(model: StrainModel, options: LoopOptions, source: Source) -> Answer:
    cycles, points, sense = options.cycle, options.points, model.parameters.sense
    check(cycles, CYCLE)
    source.limits.check(
        "rows", len(cycles) * max(points, LoopOptions.model_fields["points"].default), "cycle"
    )
    if options.frequency_hz is None and len(model.ensembles) > 1:
        raise InputError("is required, since the model was trained at several", FREQUENCY_HZ.name)
    frequency_hz = np.full(len(cycles) * points, options.frequency_hz or np.nan)
    stress_mpa, loading = _stress_paths(model, cycles, model.positions(frequency_hz[:1])[0], points)
    cycle = cycles.repeat(points)
    prediction = model.predict_rows(stress_mpa, cycle, loading, frequency_hz)
    outside = [_by_loop(rule, points) for rule in prediction.outside if rule.field != STRESS_MPA.name]
    inside = in_domain(outside, len(cycles), options, prediction.warnings)
    offsets = np.arange(len(cycles) + 1) * points
    middle, low, high = (
        loop_metrics(stress_mpa, np.asarray(prediction.columns[field.name]), offsets, sense)
        for field in PREDICTED_STRAIN
    )
    bands = {
        metric.name + suffix: end[metric.name]
        for metric in _BANDED
        for suffix, end in (("_low", low), ("_high", high))
    }
    columns = {
        CYCLE.name: cycle,
        STRESS_MPA.name: stress_mpa,
        LOADING.name: loading == 1,
        **prediction.columns,
        IN_DOMAIN.name: inside.repeat(points),
    }
    metrics = {CYCLE.name: cycles, **middle, **bands, IN_DOMAIN.name: inside}
    return Answer(columns, {"metrics": metrics}, prediction.warnings)


def _stress_paths(model: StrainModel, cycles: Floats, position: float, points: int) -> tuple[Floats, Floats]:
    """The stress and stage of each point: out along the loading branch, and back."""
    stresses = model.atlas.loops(cycles, position)[..., STRESS][:, :, :: model.parameters.sense]
    top, back = stresses.shape[2] - 1, points // 2
    along = np.concatenate([np.linspace(0, top, points - back), np.linspace(top, 0, back)])
    stage = (np.arange(points) < points - back).astype(int)
    lower = np.minimum(along.astype(int), top - 1)
    paths = stresses[:, stage, lower] * (lower + 1 - along) + stresses[:, stage, lower + 1] * (along - lower)
    return paths.ravel(), np.tile(stage, len(cycles)).astype(float)


def _by_loop(rule: Outside, points: int) -> Outside:
    return replace(rule, rows=rule.rows[::points], describe=lambda loop: rule.describe(loop * points))


LOOP = Operation(
    "loop",
    "Predict whole loops and their metrics",
    "The columns hold the points of each loop in turn, loading first; `metrics` has a row for each loop.",
    loop,
    LoopOptions,
    {"cycle": [200, 300], "frequency_hz": 0.5, "points": 40},
    (CYCLE, STRESS_MPA, LOADING, *PREDICTED_STRAIN, IN_DOMAIN),
    LoopDetails,
)
