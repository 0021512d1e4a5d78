"""What a regressor sees of a repair. Stored models name their features, so none may change its meaning."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

import numpy as np

from models.arrays import Floats
from models.repair.physics import Panel, Repair, bond, rose_nsif, width_factor


class Joint:
    """A column of repairs, with the quantities that several features share."""

    def __init__(self, repair: Repair[Floats], panel: Panel) -> None:
        self.repair, self.panel = repair, panel
        self.bond = bond(repair, panel)
        self.rose_nsif = rose_nsif(repair.half_crack_mm, self.bond)
        # NSIF turns where the tip passes the patch's edge, over about one load transfer length.
        self.overhang_mm = repair.half_crack_mm - 0.5 * repair.patch_width_mm
        self.rounded_overhang_mm = np.sqrt(self.overhang_mm**2 + self.bond.transfer_length_mm**2)


Feature = Callable[[Joint], Floats]


def _log(feature: Feature) -> Feature:
    return lambda joint: np.log(feature(joint))


def _tip_side(joint: Joint) -> Floats:
    """From −1, well under the patch, to 1, well beyond it."""
    return joint.overhang_mm / joint.rounded_overhang_mm


def _open_crack(joint: Joint) -> Floats:
    """The root of the share of the crack that no patch bridges, which is how its weight function grows."""
    return np.sqrt((joint.overhang_mm + joint.rounded_overhang_mm) / (2 * joint.repair.half_crack_mm))


def _bare_width_mm(joint: Joint) -> Floats:
    """Of the plate beside the patch, and of the patch's rim, which carries little."""
    return joint.panel.plate_width_mm - joint.repair.patch_width_mm + 2 * joint.bond.transfer_length_mm


RAW: Mapping[str, Feature] = {name: attrgetter(f"repair.{name}") for name in Repair._fields}
PHYSICAL: Mapping[str, Feature] = {
    **{f"log_{name}": _log(feature) for name, feature in RAW.items()},
    "log_rose_nsif": _log(attrgetter("rose_nsif")),
    "log_transfer_length_mm": _log(attrgetter("bond.transfer_length_mm")),
    "tip_side": _tip_side,
    "open_crack": _open_crack,
}
OF_PLATE_WIDTH: Mapping[str, Feature] = {
    "log_width_factor": _log(
        lambda joint: width_factor(joint.repair.half_crack_mm, joint.panel.plate_width_mm)
    ),
    "log_bare_width_mm": _log(_bare_width_mm),
}
FEATURES = {**RAW, **PHYSICAL, **OF_PLATE_WIDTH}


def features(names: Sequence[str], joint: Joint) -> Floats:
    """[row, feature]"""
    return np.array([FEATURES[name](joint) for name in names]).reshape(len(names), -1).T
