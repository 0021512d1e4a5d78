"""The strain task's vocabulary."""

from dataclasses import replace

from models.tables.fields import Field, with_interval
from models.tables.units import FORCE, FREQUENCY, LENGTH, STRAIN, STRESS

LAST_CYCLE = 1e12
# Frequencies this close are one: a measured frequency never repeats exactly.
SAME_FREQUENCY = 0.02

STRESS_MPA = Field(
    "stress_mpa", "Stress", "MPa", STRESS, minimum=-1e6, maximum=1e6,
    aliases=("stress", "engineering stress", "tensile stress", "nominal stress", "Spannung"),
)  # fmt: skip
STRAIN_PCT = Field(
    "strain_pct", "Strain", "%", STRAIN, minimum=-1e6, maximum=1e6, unit_required=True,
    aliases=("strain", "engineering strain", "tensile strain", "nominal strain", "Dehnung"),
)  # fmt: skip
FORCE_N = Field(
    "force_n", "Force", "N", FORCE, minimum=-1e12, maximum=1e12, unit_required=True,
    aliases=("force", "load", "machine load", "standard force", "Kraft", "Standardkraft"),
)  # fmt: skip
DISPLACEMENT_MM = Field(
    "displacement_mm", "Displacement", "mm", LENGTH, minimum=-1e6, maximum=1e6,
    aliases=(
        "displacement", "extension", "position", "stroke", "machine displacement", "standard travel",
        "Weg", "Standardweg",
    ),
)  # fmt: skip
CYCLE = Field(
    "cycle", "Cycle number", minimum=0, maximum=LAST_CYCLE,
    aliases=(
        "cycles", "cycle number", "cycle no", "cycle count", "total cycles", "n cycles", "machine n cycles",
        "Zyklus", "Zyklen", "Lastwechsel",
    ),
)  # fmt: skip
LOADING = Field(
    "loading", "Loading stage: true while the load rises, false while it falls", kind="flag",
    aliases=("loading stage", "is loading"),
    spellings={"loading": "true", "load": "true", "up": "true"}
    | {"unloading": "false", "unload": "false", "down": "false"},
)  # fmt: skip
FREQUENCY_HZ = Field(
    "frequency_hz", "Loading frequency", "Hz", FREQUENCY, positive=True, maximum=1e6, required=False,
    aliases=("frequency", "freq", "Frequenz"),
)  # fmt: skip

PREDICTED_STRAIN = with_interval(STRAIN_PCT)


def optional(*fields: Field) -> tuple[Field, ...]:
    return tuple(replace(field, required=False) for field in fields)
