"""A trained repair model: from a table of repairs to NSIF and stress intensity, with intervals."""

import math
from itertools import chain
from typing import Literal

import numpy as np
import pydantic

from models.arrays import Floats
from models.errors import InputError, row_problems
from models.manifest import Record
from models.prediction import Prediction, outside_ranges
from models.repair import domain
from models.repair.features import FEATURES, Joint, features
from models.repair.fields import BENDING_RESTRAINED, INPUTS, NSIF, REMOTE_STRESS, SIF
from models.repair.physics import Panel, Repair, unpatched_sif
from models.store import StoredModel
from models.tables.columns import extent
from models.tables.fields import with_interval
from models.tables.table import Cells, Table

OUTPUTS = with_interval(NSIF, SIF)
Target = Literal["nsif", "log_ratio_to_rose"]
"""What the regressor predicts: NSIF itself, or the logarithm of its ratio to Rose's estimate."""


def to_target(target: Target, nsif: Floats, joint: Joint) -> Floats:
    return nsif if target == "nsif" else np.log(nsif / joint.rose_nsif)


def to_nsif(target: Target, values: Floats, joint: Joint) -> Floats:
    return np.maximum(values, 0) if target == "nsif" else np.exp(values) * joint.rose_nsif


class Parameters(Record):
    panel: Panel
    plate_width_known: bool
    """A lab's table may come without it. The panel's width is then never used."""
    features: list[str]
    target: Target
    half_interval: float = pydantic.Field(ge=0)
    """Of the target."""
    support: domain.Support | None = None
    """Absent where the solver filled the whole box of ranges."""


class RepairModel:
    fields = INPUTS

    def __init__(self, stored: StoredModel) -> None:
        self.parameters = Parameters.model_validate(stored.manifest.parameters)
        self.predictor = stored.predictors[NSIF.name]
        self._inputs = stored.manifest.inputs
        self._offsets = self.parameters.half_interval * np.array([[0.0], [-1.0], [1.0]])
        if unknown := set(self.parameters.features) - set(FEATURES):
            raise ValueError(f"it uses the unknown features {sorted(unknown)}")

    def predict(self, table: Table) -> Prediction:
        known = self.parameters
        repair = Repair(*(table[name] for name in Repair._fields))
        self._refuse_impossible(repair, table[BENDING_RESTRAINED.name])
        # On one row the formulas are five times as quick with scalars as with arrays.
        joint = Joint(repair if table.rows > 1 else Repair(*(cells[0] for cells in repair)), known.panel)
        target = self.predictor.predict(features(known.features, joint))
        nsif = to_nsif(known.target, target + self._offsets, joint)
        warnings: list[str] = []
        sif = self._sif(nsif, joint, table, warnings)
        columns: dict[str, Cells] = {
            output.name: values for output, values in zip(OUTPUTS, (*nsif, *sif), strict=True)
        }
        outside = outside_ranges(self._inputs, table.columns)
        return Prediction(
            columns, outside + (known.support.outside(repair) if known.support else []), warnings
        )

    def _refuse_impossible(self, repair: Repair[Floats], restrained: Floats) -> None:
        if extent(restrained)[0] == 0:
            raise InputError.of(
                row_problems(BENDING_RESTRAINED.name, restrained == 0, lambda _: domain.FREE_TO_BEND)
            )
        if self.parameters.plate_width_known:
            misfits = domain.misfits(repair, self.parameters.panel.plate_width_mm)
            for first in misfits:
                raise InputError.of(chain([first], misfits))

    def _sif(self, nsif: Floats, joint: Joint, table: Table, warnings: list[str]) -> Floats:
        """[estimate, low, high] for each row, or for none."""
        if REMOTE_STRESS.name not in table:
            return nsif[:, :0]
        stress = table[REMOTE_STRESS.name]
        if math.isnan(extent(stress)[0]):
            blank = np.isnan(stress)
            if blank.all():
                return nsif[:, :0]
            rule = "is empty, but other rows have one; give a stress in every row or in none"
            raise InputError.of(row_problems(REMOTE_STRESS.name, blank, lambda _: rule))
        if not self.parameters.plate_width_known:
            warnings.append(
                f"{SIF.name} is empty: it needs the plate's width. Train the model with --plate-width-mm."
            )
            return nsif[:, :0]
        return nsif * unpatched_sif(stress, joint.repair.half_crack_mm, self.parameters.panel.plate_width_mm)
