"""Random tables inside the shipped models' domains, with as many digits as a lab would send."""

import numpy as np

from models.arrays import Array

_SPANS: dict[str, dict[str, tuple[float, float] | list[object]]] = {
    "strain": {
        "stress_mpa": (100, 400),
        "cycle": [*range(100, 251)],
        "loading": [True, False],
        "frequency_hz": [0.5],
    },
    "alloy": {
        "Gd": (4, 11),
        "Y": (1, 4),
        "Zn": (0, 2),
        "Zr": (0, 0.5),
        "route": ["extruded"],
        "aged": [True, False],
        "extrusion_temperature_c": (350, 450),
        "extrusion_ratio": (10, 25),
    },
    "repair": {
        "half_crack_mm": (3, 15),
        "patch_thickness_mm": (0.3, 1.4),
        "patch_width_mm": (12, 38),
        "patch_height_mm": (12, 38),
        "adhesive_thickness_mm": (0.03, 0.2),
        "adhesive_shear_modulus_mpa": (500, 1400),
        "bending_restrained": [True],
        "stress_mpa": (50, 150),
    },
}
"""For each column, a range or a list to draw from."""
TASKS = tuple(_SPANS)


def random_table(task: str, rows: int, seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    return {
        name: rng.uniform(*span, rows).round(3)
        if isinstance(span, tuple)
        else rng.choice(np.array(span), rows)
        for name, span in _SPANS[task].items()
    }
