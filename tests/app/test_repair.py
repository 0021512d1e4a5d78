import pytest

from models.repair.physics import Repair
from tests.running import ROOT

SHIPPED = "/v1/repair/al2024-simulated"
EXAMPLES = ROOT / "examples" / "data"
ONE = dict(Repair(8, 0.5, 20, 20, 0.1, 700)._asdict(), bending_restrained=True)


def test_the_shipped_model_gives_the_reference_values_and_says_that_it_is_simulated(server):
    # From a separately written finite-element model of the same physics.
    reference = {
        Repair(5, 0.5, 20, 20, 0.03, 1200): 0.4083,
        Repair(8, 0.5, 20, 20, 0.1, 700): 0.4699,
        Repair(15, 0.5, 20, 20, 0.03, 1200): 0.3266,
        Repair(10, 1, 40, 30, 0.2, 500): 0.3896,
    }
    rows = [ONE | repair._asdict() for repair in reference]
    answer = server.post(f"{SHIPPED}/predict", json=rows).json()
    assert answer["nsif"] == pytest.approx(list(reference.values()), rel=0.005)
    assert (answer["sif_mpa_sqrt_m"], answer["in_domain"], answer["warnings"]) == ([], [True] * 4, [])
    assert answer["model"]["data"] == "simulated"
    assert server.post(f"{SHIPPED}/predict", json=answer).json() == answer


@pytest.mark.parametrize(
    ("stated", "reason"), [({}, "is required"), ({"bending_restrained": False}, "free to bend")]
)
def test_bending_must_be_stated_and_restrained(server, stated, reason):
    design = {name: ONE[name] for name in Repair._fields}
    response = server.post(f"{SHIPPED}/predict?extrapolate=true", json=design | stated)
    (error,) = response.json()["errors"]
    assert (response.status_code, error["field"]) == (422, "bending_restrained")
    assert reason in error["message"]


def test_the_card_states_what_the_interval_means_and_what_the_solver_leaves_out(server):
    limits = " ".join(server.get(SHIPPED).json()["limits"])
    for words in (
        "interval is against the finite-element solver",
        "bending",
        "disbond",
        "thermal",
        "adhesive yield",
    ):
        assert words in limits


def test_a_file_in_other_units_gives_the_same_answer(server):
    table = (EXAMPLES / "repair-designs-simulated.csv").read_bytes()
    from_file = server.post(f"{SHIPPED}/predict?bending_restrained=true", content=table).json()
    from_json = server.post(f"{SHIPPED}/predict", json=ONE | {"patch_width_mm": [14, 30]}).json()
    assert from_file["nsif"][:2] == pytest.approx(from_json["nsif"])
    assert from_file["Design"][0] == "narrow"


def test_a_labs_table_trains_a_model_that_is_served(dogbone, server):
    table = EXAMPLES / "repair-results-simulated.csv"
    options = ("--name", "carbon", "--plate-width-mm", 80, "--recipe", "paper", "--jobs", 1)
    assert "SVR, sigmoid" in dogbone("train", "repair", table, *options).stdout
    query = "bending_restrained=true&stress_mpa=100"
    answer = server.post(f"/v1/repair/carbon/predict?{query}", content=table.read_bytes()).json()
    assert answer["nsif"] == pytest.approx(answer["NSIF"], rel=0.2)
    assert len(answer["sif_mpa_sqrt_m"]) == len(answer["nsif"])
