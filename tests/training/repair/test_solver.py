import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.repair.physics import Repair, bond
from training.repair.mesh import graded_grid
from training.repair.options import PAPER_PANEL, RepairOptions
from training.repair.sampling import corners, sample_repairs
from training.repair.solver import solve_nsif

BORON_PANEL = RepairOptions(
    patch_modulus_mpa=208_000, patch_transverse_modulus_mpa=20_000, patch_shear_modulus_mpa=7_000
).panel()
SPANS = RepairOptions().spans().values()


@pytest.mark.parametrize("half_crack_mm", [2, 5, 10, 15, 16])
def test_without_a_patch_it_meets_the_handbook_formula(half_crack_mm):
    assert solve_nsif(Repair(half_crack_mm, 1e-6, 20, 20, 1, 1e-3), PAPER_PANEL) == pytest.approx(
        1, rel=0.002
    )


def long_crack_sif(layers, panel):
    """K per unit stress, in √mm, for a 2 m crack under a patch as wide as its 4 m plate."""
    repair = Repair(1000, layers[0], 4000, 16_000, *layers[1:])
    # 1.18623 is the handbook's width factor at half the width.
    return solve_nsif(repair, panel) * math.sqrt(math.pi * 1000) * 1.18623, bond(repair, panel)


@pytest.mark.parametrize("layers", [(0.5, 0.03, 1200), (1.5, 0.1, 700)])
def test_a_long_crack_under_a_long_patch_meets_roses_limit(layers):
    # σ·√(πc)/(1 + S) takes both Poisson's ratios to be equal.
    sif, joint = long_crack_sif(layers, RepairOptions(plate_width_mm=4000, patch_poisson_ratio=0.33).panel())
    limit = math.sqrt(math.pi * joint.characteristic_crack_mm) / (1 + joint.stiffness_ratio)
    assert sif == pytest.approx(limit, rel=0.002)


def test_with_the_papers_unequal_poisson_ratios_it_meets_the_energy_of_a_lap_joint():
    # A crack face that sheds σ₀·t_p opens by σ₀·t_p·β·t_a/G_a, so K² = E·σ₀²·t_p·β·t_a/G_a.
    sif, joint = long_crack_sif((0.5, 0.03, 1200), RepairOptions(plate_width_mm=4000).panel())
    limit = math.sqrt(68_950 * 0.03 / 1200 / joint.transfer_length_mm) / (1 + joint.stiffness_ratio)
    assert sif == pytest.approx(limit, rel=0.002)


@pytest.mark.parametrize(
    ("repair", "nsif"),
    [
        (Repair(5, 0.5, 20, 20, 0.03, 1200), 0.4083),
        (Repair(8, 0.5, 20, 20, 0.1, 700), 0.4699),
        (Repair(15, 0.5, 20, 20, 0.03, 1200), 0.3266),
        (Repair(10, 1, 40, 30, 0.2, 500), 0.3896),
    ],
)
def test_it_agrees_with_a_separately_written_model_of_the_same_physics(repair, nsif):
    assert solve_nsif(repair, PAPER_PANEL) == pytest.approx(nsif, rel=0.002)


@pytest.mark.parametrize(
    ("repair", "panel"),
    [
        (Repair(10, 1.5, 20, 10, 0.025, 1500), PAPER_PANEL),
        (Repair(16, 1.5, 10, 40, 0.025, 1500), PAPER_PANEL),
        (Repair(2, 0.25, 40, 10, 0.25, 400), PAPER_PANEL),
        (Repair(2, 1.5, 40, 40, 0.025, 1500), BORON_PANEL),
    ],
)
def test_halving_the_elements_changes_little(repair, panel):
    assert solve_nsif(repair, panel) == pytest.approx(solve_nsif(repair, panel, refinement=2), rel=0.001)


def test_nothing_jumps_where_the_tip_passes_the_patch_edge():
    widths_mm = (20 - 1e-3, 20 - 1e-9, 20, 20 + 1e-5, 20 + 1e-3)
    nsif = [solve_nsif(Repair(10, 1.5, width, 20, 0.025, 1500), PAPER_PANEL) for width in widths_mm]
    assert nsif == pytest.approx([nsif[2]] * 5, rel=0.001)


def test_a_scale_model_has_the_same_nsif():
    repair = Repair(8, 0.5, 20, 20, 0.1, 700)
    tripled = Repair(*(3 * length for length in repair[:5]), 700)
    panel = RepairOptions(plate_width_mm=120, plate_thickness_mm=3).panel()
    assert solve_nsif(tripled, panel) == pytest.approx(solve_nsif(repair, PAPER_PANEL), rel=1e-6)


def test_fibres_along_the_load_help_more_than_fibres_along_the_crack():
    along, across = (
        RepairOptions(
            patch_modulus_mpa=first, patch_transverse_modulus_mpa=second, patch_poisson_ratio=0
        ).panel()
        for first, second in ((200_000, 10_000), (10_000, 200_000))
    )
    repair = Repair(8, 0.5, 30, 30, 0.1, 700)
    assert solve_nsif(repair, along) < 0.6 * solve_nsif(repair, across)


@given(st.builds(Repair, *(st.floats(*span) for span in SPANS)))
def test_the_grid_follows_the_tip_and_the_patch_without_slivers(repair):
    x, y = graded_grid(repair, PAPER_PANEL)
    assert (x[0], x[-1], y[0], y[-1]) == (0, 20, 0, 100)
    assert repair.half_crack_mm in x
    assert repair.patch_height_mm / 2 in y
    assert np.abs(x - repair.patch_width_mm / 2).min() < 1e-3
    assert min(np.diff(x).min(), np.diff(y).min()) > 1e-6


def test_samples_reach_every_corner_and_both_sides_of_the_patch_edge():
    low, high = np.array(list(SPANS)).T
    designs = sample_repairs(low, high, 500, 1)
    np.testing.assert_array_equal([designs.min(axis=0), designs.max(axis=0)], [low, high])
    assert set(map(tuple, corners(low, high))) <= set(map(tuple, designs))
    overhang_mm = designs[:, 0] - designs[:, 2] / 2
    assert min(np.mean(overhang_mm < -1), np.mean(np.abs(overhang_mm) < 1), np.mean(overhang_mm > 1)) > 0.15
    np.testing.assert_array_equal(designs, sample_repairs(low, high, 500, 1))
