"""The request that tests of the service itself send: one patch, inside the shipped repair model's domain."""

ROUTE = "/v1/repair/al2024-simulated/predict"
PATCH = {
    "half_crack_mm": 5,
    "patch_thickness_mm": 0.5,
    "patch_width_mm": 20,
    "patch_height_mm": 20,
    "adhesive_thickness_mm": 0.03,
    "adhesive_shear_modulus_mpa": 1200,
    "bending_restrained": True,
}


def patches(rows):
    return PATCH | {"half_crack_mm": [2 + 14 * row / rows for row in range(rows)]}
