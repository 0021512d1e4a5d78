"""The repair task's vocabulary."""

from models.tables.fields import Field
from models.tables.units import LENGTH, STRESS, STRESS_INTENSITY

# Far past any real repair on both sides, and near enough that every feature stays finite.
_SMALLEST, _GREATEST = 1e-6, 1e7


def _length(name: str, description: str, *aliases: str) -> Field:
    return Field(
        name, description, "mm", LENGTH, aliases=aliases, minimum=_SMALLEST, maximum=_GREATEST, positive=True
    )


DESIGN = (
    _length("half_crack_mm", "Half the length of the centre crack", "half crack length", "crack half length"),
    _length("patch_thickness_mm", "Thickness of the patch"),
    _length("patch_width_mm", "Whole width of the patch, along the crack"),
    _length("patch_height_mm", "Whole height of the patch, along the load"),
    _length("adhesive_thickness_mm", "Thickness of the adhesive layer", "bondline thickness"),
    Field(
        "adhesive_shear_modulus_mpa",
        "Shear modulus of the adhesive",
        "MPa",
        STRESS,
        minimum=_SMALLEST,
        maximum=_GREATEST,
        positive=True,
    ),
)
"""In the order of `physics.Repair`."""
BENDING_RESTRAINED = Field(
    "bending_restrained",
    "Whether the structure keeps the repair from bending out of its plane; must be true",
    kind="flag",
)
REMOTE_STRESS = Field(
    "stress_mpa",
    "Tensile stress in the plate, far from the repair",
    "MPa",
    STRESS,
    aliases=("applied stress", "remote stress"),
    minimum=0,
    required=False,
)
INPUTS = (*DESIGN, BENDING_RESTRAINED, REMOTE_STRESS)

NSIF = Field(
    "nsif",
    "Stress intensity with the patch, over that without",
    aliases=("normalised sif", "normalized sif"),
    minimum=_SMALLEST,
    maximum=5,  # Catches a table in percent.
    positive=True,
)
SIF = Field(
    "sif_mpa_sqrt_m",
    "Mode I stress intensity with the patch; empty without a stress",
    "MPa√m",
    STRESS_INTENSITY,
    aliases=("sif", "stress intensity", "stress intensity factor"),
    positive=True,
    unit_required=True,
)
