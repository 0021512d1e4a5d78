"""The features that a dataset's model is given."""

from dataclasses import dataclass

import numpy as np

from models.alloy.elements import ATOMIC_MASS, UNNAMED_BASE
from models.alloy.features import Features, Step
from models.alloy.vocabulary import AGED, EXTRUSION_RATIO, ROUTE, SOLUTION_TIME
from models.arrays import Floats
from models.tables.fields import Field
from training.alloy.dataset import Dataset
from training.alloy.formulas import Formulas
from training.alloy.magnesium import magnesium_features

OWN_LAB = "own lab"
_WROUGHT = ("extruded", "rolled_or_forged", "ecap")
# About this share of the rows that are silent on ageing were aged.
_AGED_IF_UNKNOWN = 0.3


@dataclass(frozen=True)
class FeatureSet:
    steps: list[Step]
    names: list[str]
    values: Floats
    """[rows, features] for the dataset."""
    routes: list[str]
    """The features that say which route it is; the size of the error may depend on them."""


def metallurgical_features(data: Dataset) -> FeatureSet:
    formulas = Formulas()
    amounts = _atomic_pct(formulas, data)
    scales = {formulas.sum("all additions", dict.fromkeys(data.elements, 1.0)): 1 / 12}
    aged = formulas.fill(AGED.name, _AGED_IF_UNKNOWN) if _has(data, AGED) else None
    if data.base == "Mg":
        scales |= magnesium_features(formulas, amounts, [field.name for field in data.fields], aged)
    scales |= {formulas.root(step): 0.1 if symbol == "Li" else 0.3 for symbol, step in amounts.items()}
    if data.own.all():
        scales |= dict.fromkeys(data.elements, 0.05)
    if aged:
        scales[aged] = 0.5
    unscaled = []
    for field in data.fields[data.element_count :]:
        if field.name != AGED.name:
            unscaled += _plain(formulas, field, data.column(field.name), logarithms=True)
    if _has(data, ROUTE):
        wrought = {name: 1.0 for route in _WROUGHT if (name := f"{ROUTE.name}={route}") in formulas.steps}
        scales[formulas.sum("wrought", wrought)] = 1.5
    if data.is_mixed:
        scales[formulas.sum(OWN_LAB, {}, 1.0)] = 0.5
    # One lab varies what matters to it, over ranges that may be narrow, so there each feature spans the same.
    return _scaled(
        formulas, data, dict.fromkeys(unscaled) | (dict.fromkeys(scales) if data.own.all() else scales)
    )


def paper_features(data: Dataset) -> FeatureSet:
    """The inputs as they are."""
    formulas = Formulas()
    names = list(data.elements)
    for field in data.fields[data.element_count :]:
        names += _plain(formulas, field, data.column(field.name), logarithms=False)
    return _scaled(formulas, data, dict.fromkeys(names))


def _has(data: Dataset, field: Field) -> bool:
    return any(each.name == field.name for each in data.fields)


def _atomic_pct(formulas: Formulas, data: Dataset) -> dict[str, str]:
    """Each element's step: 100 · (wt%/M) / Σ(wt%/M). Without a known base, wt% stands in."""
    if data.base == UNNAMED_BASE:
        return {symbol: symbol for symbol in data.elements}
    per_base = 1 / ATOMIC_MASS[data.base]
    terms = {symbol: 1 / ATOMIC_MASS[symbol] - per_base for symbol in data.elements}
    per_mole = formulas.power("1/moles", formulas.sum("moles", terms, 100 * per_base), -1)
    return {
        symbol: formulas.product(f"{symbol} at%", symbol, per_mole, constant=100 / ATOMIC_MASS[symbol])
        for symbol in data.elements
    }


def _plain(formulas: Formulas, field: Field, values: Floats, logarithms: bool) -> list[str]:
    """A flag for each choice; or the number, with its median for a blank and a flag that says so."""
    if field.choices:
        return [
            formulas.equals(f"{field.name}={c}", field.name, code) for code, c in enumerate(field.choices)
        ]
    recorded, step = values[~np.isnan(values)], field.name
    spans_decades = field in (SOLUTION_TIME, EXTRUSION_RATIO) or recorded.max() > 100 * recorded.min()
    if logarithms and spans_decades and recorded.min() > 0:
        step, recorded = formulas.log(step, recorded.min() / 10), np.log(recorded)
    filled = formulas.fill(step, float(np.median(recorded)))
    return [filled, formulas.missing(field.name)] if len(recorded) < len(values) else [filled]


def _scaled(formulas: Formulas, data: Dataset, scales: dict[str, float | None]) -> FeatureSet:
    """Drops what is constant. A feature with no scale is made to span 1, or 0.5 if it is a flag."""
    inputs = [field.name for field in data.fields]
    values = Features(inputs, list(formulas.steps.values()), list(scales))(data.x)
    if OWN_LAB in scales:  # Every later request comes from the lab, so only training sees a 0 here.
        values[:, list(scales).index(OWN_LAB)] = data.own
    names, columns = [], []
    for (name, scale), column in zip(scales.items(), values.T, strict=True):
        if np.ptp(column) > 1e-9 * np.abs(column).max():
            factor = scale or (0.5 if np.isin(column, (0, 1)).all() else 1 / float(np.ptp(column)))
            offset = -factor * float(np.median(column))
            names.append(formulas.sum(f"{name}, scaled", {name: factor}, offset))
            columns.append(offset + factor * column)
    routes = [name for name in names if name.startswith(f"{ROUTE.name}=")]
    return FeatureSet(formulas.needed_for(names), names, np.column_stack(columns), routes)
