"""The units of each quantity. A small table for each keeps kn from being a knot and g a gram."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from models.arrays import Floats


@dataclass(frozen=True, eq=False)
class Quantity:
    """A value in one of the units is `value * factors[unit] + offsets[unit]` in the first."""

    name: str
    factors: Mapping[str, float]
    offsets: Mapping[str, float] = field(default_factory=dict)

    def convert(self, values: Floats, unit: str, to: str) -> Floats:
        if unit == to:
            return values
        offset = self.offsets.get(unit, 0.0) - self.offsets.get(to, 0.0)
        return (values * self.factors[unit] + offset) / self.factors[to]


FORCE = Quantity("force", {"N": 1, "kN": 1e3, "lbf": 4.4482216152605, "kip": 4448.2216152605})
STRESS = Quantity(
    "stress",
    {
        "MPa": 1,
        "N/mm²": 1,
        "GPa": 1e3,
        "kPa": 1e-3,
        "Pa": 1e-6,
        "ksi": 6.894757293168,
        "psi": 6.894757293168e-3,
    },
)
STRAIN = Quantity("strain", {"%": 1, "mm/mm": 100, "in/in": 100, "m/m": 100, "mm/m": 0.1, "µm/m": 1e-4})
LENGTH = Quantity("length", {"mm": 1, "µm": 1e-3, "cm": 10, "m": 1e3, "in": 25.4})
TIME = Quantity("time", {"s": 1, "ms": 1e-3, "min": 60, "h": 3600})
FREQUENCY = Quantity("frequency", {"Hz": 1, "kHz": 1e3})
TEMPERATURE = Quantity("temperature", {"°C": 1, "K": 1, "°F": 5 / 9}, {"K": -273.15, "°F": -32 * 5 / 9})
ACCELERATION = Quantity("acceleration", {"m/s²": 1, "g": 9.80665, "mm/s²": 1e-3})
