"""A trained strain model: drifting loops, an ensemble on what they leave, and the domain of both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pydantic

from models.arrays import Floats
from models.compiled import compiled
from models.manifest import Record
from models.prediction import Outside, Prediction, outside_range
from models.predictors import Predictor
from models.store import StoredModel
from models.strain.atlas import Atlas
from models.strain.fields import CYCLE, FREQUENCY_HZ, LOADING, STRESS_MPA
from models.tables.columns import extent
from models.tables.fields import Field
from models.tables.table import Table

SURVIVAL = "A forecast assumes that the specimen survives to that cycle: it does not predict fracture."
FEATURES = (STRESS_MPA.name, CYCLE.name, LOADING.name)


class MetricBand(Record):
    """The three parts of the half-width of a loop metric's 90% interval."""

    inside: float
    per_widening: float
    """For each % strain by which a forecast has widened the loop's band."""
    midway: float
    """Between two frequencies."""


class Series(Record):
    """The test at one frequency."""

    name: str
    """Of its ensemble."""
    frequency_hz: float | None = None
    first_cycle: int
    last_cycle: int
    reach_cycle: int
    ensemble_cycles: tuple[float, float]
    """The ensemble's cycle input is held inside these."""
    metric_bands: dict[str, MetricBand] = pydantic.Field(default_factory=dict)


class Parameters(Record):
    series: list[Series]
    """In order of frequency."""
    stress_mpa: tuple[float, float]
    tip_margin: float
    """How far past the tips of its own loop a stress may lie, as a share of the loop's range."""
    frequency_margin: float
    sense: int
    interpolates: bool
    """Whether frequencies between the trained ones were checked by leaving one out."""


def features(stress_mpa: Floats, cycle: Floats, loading: Floats, held: tuple[float, float]) -> Floats:
    x = np.empty((len(stress_mpa), len(FEATURES)))
    x[:, 0], x[:, 1], x[:, 2] = stress_mpa, np.minimum(np.maximum(cycle, held[0]), held[1]), loading
    return x


@dataclass(frozen=True)
class StrainModel:
    parameters: Parameters
    atlas: Atlas
    ensembles: Sequence[Predictor]

    @classmethod
    def load(cls, stored: StoredModel) -> "StrainModel":
        parameters = Parameters.model_validate(stored.manifest.parameters)
        atlas = Atlas.from_arrays(stored.arrays)
        if len(atlas.offsets) != len(parameters.series) + 1:
            raise ValueError("the table of loops does not hold one series for each frequency")
        return cls(parameters, atlas, [stored.predictors[series.name] for series in parameters.series])

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return STRESS_MPA, CYCLE, LOADING, replace(FREQUENCY_HZ, required=len(self.ensembles) > 1)

    @cached_property
    def _frequencies_hz(self) -> Floats:
        return np.array([series.frequency_hz or math.nan for series in self.parameters.series])

    def positions(self, frequency_hz: Floats) -> Floats:
        """Each frequency as an index among the trained ones, linear in its logarithm between them."""
        return _positions(np.array(frequency_hz), self._frequencies_hz, self.parameters.frequency_margin)

    def predict(self, table: Table) -> Prediction:
        frequency_hz = table[FREQUENCY_HZ.name] if FREQUENCY_HZ.name in table else np.full(table.rows, np.nan)
        return self.predict_rows(table[STRESS_MPA.name], table[CYCLE.name], table[LOADING.name], frequency_hz)

    def predict_rows(
        self, stress_mpa: Floats, cycle: Floats, loading: Floats, frequency_hz: Floats
    ) -> Prediction:
        position = self.positions(frequency_hz)
        strain, half_width, beyond = self.atlas.look_up(stress_mpa, cycle, loading, position)
        lowest, highest = extent(position)
        used = range(int(lowest), math.ceil(highest) + 1)
        for index in used:
            x = features(stress_mpa, cycle, loading, self.parameters.series[index].ensemble_cycles)
            if len(used) == 1:
                strain += self.ensembles[index].predict(x)
            else:
                share = 1 - np.abs(position - index)
                rows = np.flatnonzero(share > 0)
                strain[rows] += share[rows] * self.ensembles[index].predict(x[rows])
        prediction = Prediction(
            {
                "strain_pct": strain,
                "strain_pct_low": strain - half_width,
                "strain_pct_high": strain + half_width,
            }
        )
        self._check_stress(prediction, stress_mpa, beyond)
        self._check_cycle(prediction, cycle, position, used)
        self._check_frequency(prediction, frequency_hz, position, used)
        return prediction

    def _check_stress(self, prediction: Prediction, stress_mpa: Floats, beyond: Floats) -> None:
        (low, high), (least, most) = self.parameters.stress_mpa, extent(stress_mpa)
        if least < low or most > high:
            prediction.outside.append(outside_range(STRESS_MPA.name, stress_mpa, low, high, "MPa"))
        if extent(beyond)[1] > self.parameters.tip_margin:
            prediction.outside.append(
                Outside(
                    STRESS_MPA.name,
                    (beyond > self.parameters.tip_margin) & (low <= stress_mpa) & (stress_mpa <= high),
                    lambda row: (
                        f"{stress_mpa[row]:g} is {beyond[row]:.0%} past the range of that cycle's loop"
                    ),
                )
            )

    def _check_cycle(self, prediction: Prediction, cycle: Floats, position: Floats, used: range) -> None:
        earliest, latest = extent(cycle)
        if all(
            series.first_cycle <= earliest and latest <= series.last_cycle
            for series in self.parameters.series[used.start : used.stop]
        ):
            return
        spans = np.array(
            [(one.first_cycle, one.last_cycle, one.reach_cycle) for one in self.parameters.series]
        )
        if len(used) == 1:
            first, last, reach = spans[used.start].tolist()
            forecast, outside = latest > last, earliest < first or latest > reach
        else:
            forecast = outside = True
        if outside:
            below, above = spans[position.astype(int)].T, spans[np.ceil(position).astype(int)].T
            firsts, (lasts, reaches) = np.maximum(below[0], above[0]), np.minimum(below[1:], above[1:])
            forecast = (cycle > lasts).any()

            def describe(row: int) -> str:
                return (
                    f"{cycle[row]:.12g} is outside the model's domain, {firsts[row]} to {reaches[row]} "
                    f"(trained up to cycle {lasts[row]})"
                )

            prediction.outside.append(Outside(CYCLE.name, (cycle < firsts) | (cycle > reaches), describe))
        if forecast:
            prediction.warnings.append(SURVIVAL)

    def _check_frequency(
        self, prediction: Prediction, frequency_hz: Floats, position: Floats, used: range
    ) -> None:
        lowest, highest = self.parameters.series[0].frequency_hz, self.parameters.series[-1].frequency_hz
        if lowest is None or highest is None:
            if not np.isnan(frequency_hz).all():
                prediction.warnings.append("frequency_hz was not checked: the model was not told its test's.")
            return
        least, most = extent(frequency_hz)
        margin = 1 + self.parameters.frequency_margin
        if not lowest / margin <= least <= most <= highest * margin:
            rule = outside_range(FREQUENCY_HZ.name, frequency_hz, lowest, highest, "Hz")
            prediction.outside.append(
                replace(rule, rows=(frequency_hz < lowest / margin) | (frequency_hz > highest * margin))
            )
        if len(used) > 1 and not self.parameters.interpolates:
            prediction.outside.append(
                Outside(
                    FREQUENCY_HZ.name,
                    position % 1 > 0,
                    lambda row: (
                        f"{frequency_hz[row]:g} lies between the trained {lowest:g} and {highest:g} Hz, "
                        "and it takes a third frequency to check interpolation"
                    ),
                )
            )


@compiled()
def _positions(frequency_hz: Floats, trained_hz: Floats, margin: float) -> Floats:
    positions = np.zeros(len(frequency_hz))
    for row, frequency in enumerate(frequency_hz):
        for index in range(len(trained_hz) - 1):
            low, high = trained_hz[index], trained_hz[index + 1]
            if frequency >= high / (1 + margin):
                positions[row] = index + 1
            elif frequency > low * (1 + margin):
                positions[row] = index + math.log(frequency / low) / math.log(high / low)
    return positions
