"""Each view's job. Expected numbers are the API's own answers, or follow from the file that is sent."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    EXAMPLES,
    FATIGUE,
    FORECAST,
    PROPERTIES,
    RECORD,
    REPAIR,
    SEARCH,
    number,
    numbers,
)


def test_strain(console, server):
    record, forecast = console.open("strain", RECORD, FORECAST)
    example = np.loadtxt(EXAMPLES / "simulated-niti-loops.csv", delimiter=",", skiprows=1)
    assert "Simulated example" in record.region.locator(".badges").inner_text()
    assert "Model of simulated data" in forecast.region.inner_text()
    assert "strain_pct = Strain (%)" in record.answer.inner_text()
    assert len(record.traces("Loops")) == 6

    metrics = record.download("Metrics")
    assert numbers(metrics, "cycle") == np.unique(example[:, 1]).tolist()
    record.field("Metric to plot").select_option(label="Peak strain")
    assert record.traces("By cycle")[0]["y"] == pytest.approx(numbers(metrics, "peak_strain_pct"))

    forecast.enter("Cycle", 300).answered()
    forecast.field("Slide through the cycles").press("ArrowRight")
    expect(forecast.figure("Cycle 310")).to_be_visible()
    loop = server.post("/v1/strain/niti-simulated/loop", json={"cycle": 310, "frequency_hz": 0.5}).json()
    assert forecast.trace("Cycle 310", "Forecast")["x"] == loop["strain_pct"]
    assert {*loop["strain_pct_low"], *loop["strain_pct_high"]} < {
        *forecast.trace("Cycle 310", "90% band")["x"]
    }
    measured = forecast.trace("Cycle 310", "Simulated")["x"]
    assert set(measured) <= set(example[example[:, 1] == 310, 3])
    assert len(measured) > 50
    assert numbers(forecast.answered().download("Loop"), "strain_pct") == pytest.approx(loop["strain_pct"])
    assert "outside the model's domain" in forecast.enter("Cycle", 1e6).problem("Cycle")


def test_strain_export_that_needs_reading_options(console):
    record, forecast = console.open("strain", RECORD, FORECAST)
    # An ellipse of half-axes 1 kN and 0.5 mm, whose area is π·500 N·mm.
    angle = np.linspace(0, 10 * np.pi, 1001)
    rows = zip(1.5 - np.cos(angle), 1 - 0.5 * np.cos(angle - np.pi / 6), strict=True)
    export = "Zelle;Weg [mm]\n" + "".join(f"{force:.5f};{travel:.5f}\n" for force, travel in rows)
    assert "is required" in record.drop("export.txt", export.replace(".", ",")).problem("Record")
    assert "no record above" in forecast.answered().answer.inner_text()

    record.field("Columns").fill("column=force_kn=Zelle")  # The refusal has opened the options.
    record.region.get_by_role("button", name="Analyze").click()
    assert "Simulated example" not in record.answered().region.inner_text()
    energies = numbers(record.download("Metrics"), "dissipated_energy_n_mm")
    assert energies[2] == pytest.approx(np.pi * 500 * np.sin(np.pi / 6), rel=1e-3)
    assert "area and gauge length" in forecast.answered().answer.inner_text()
    assert "is required" in record.enter("Area", 5).problem("Gauge length").lower()
    assert "Stress (MPa)" in record.enter("Gauge length", 25).answered().figure("Loops").inner_text()


def test_alloy(console, server):
    properties, search = console.open("alloy", PROPERTIES, SEARCH)
    properties.field("Extrusion temperature").fill("")
    properties.enter("Alloy", "Mg-6Zn-0.5Zr").answered()
    asked = {"alloy": "Mg-6Zn-0.5Zr", "route": "extruded", "aged": False}
    expected = server.post("/v1/alloy/magnesium/predict", json=asked).json()
    names = ("tys_mpa", "uts_mpa", "elongation_pct")
    assert properties.readouts() == pytest.approx([expected[name][0] for name in names], rel=5e-3)
    low, high = (expected[f"uts_mpa_{end}"][0] for end in ("low", "high"))
    assert f"90% interval {low:.0f} to {high:.0f}" in properties.answer.inner_text()
    assert numbers(properties.download("Prediction"), "uts_mpa") == pytest.approx(expected["uts_mpa"])
    assert "Zn" in properties.enter("Alloy", "Mg-40Zn").problem("Alloy")
    properties.field("Answer outside the model's domain too").check()
    assert "Outside the domain" in properties.answered().region.inner_text()

    search.field("UTS target").fill("300")
    search.region.get_by_role("button", name="Remove Y").click()
    search.field("Element to add").select_option("Mn")
    search.region.get_by_role("button", name="Add element").click()
    search.enter("Mn to", 1).answered()
    candidates = search.download("Candidates")
    assert min(numbers(candidates, "uts_mpa")) >= 300
    assert max(numbers(candidates, "Mn")) <= 1
    assert "Y" not in candidates[0]
    assert [row[1] for row in search.rows("Candidates")] == [row["alloy"] for row in candidates]
    points = search.trace("Strength and ductility", "Candidate")
    assert points["x"][::-1] == pytest.approx(numbers(candidates, "elongation_pct"))
    assert points["y"][::-1] == pytest.approx(numbers(candidates, "uts_mpa"))
    assert "got -1" in search.enter("Elongation target", -1).problem("Elongation target")
    search.field("Elongation target").fill("8")
    assert "from low to high" in search.enter("Gd from", 20).problem("Gd from")


def test_fatigue(console):
    panel = console.open("fatigue", FATIGUE)
    assert "Simulated example" in panel.region.locator(".badges").inner_text()
    for title in ("Signal", "Power spectral density", "Non-stationarity matrix", "Rainflow histogram"):
        assert len(panel.traces(title)[0]["x"]) > 1
    worst = panel.download("Worst nodes")
    methods = {
        "ANN": "equivalent_amplitude",
        "Dirlik": "stationary_amplitude",
        "Rainflow": "rainflow_amplitude",
    }
    for method, name in methods.items():
        assert panel.trace("Worst nodes", method)["y"] == pytest.approx(numbers(worst, name))
    assert [row[0] for row in panel.rows("Worst nodes")] == [row["node"] for row in worst]
    everywhere = numbers(panel.download("All nodes"), "equivalent_amplitude")
    assert max(everywhere) == float(worst[0]["equivalent_amplitude"])
    counts = panel.traces("Rainflow histogram")[0]["customdata"]
    assert np.sum(counts) == sum(numbers(panel.download("Cycles"), "count"))

    panel.enter("Coefficient C", "1e16").answered()
    # Miner's rule for the equivalent amplitude at a million cycles.
    damage = 1e6 * float(worst[0]["rainflow_amplitude"]) ** 5 / 1e16
    assert number(panel.rows("Damage and life")[0][2]) == pytest.approx(damage, rel=5e-3)
    assert "must be" in panel.enter("Exponent k", -1).problem("Exponent k").lower()


def test_a_million_samples(console, tmp_path):
    panel = console.open("fatigue", FATIGUE)
    noise = np.random.default_rng(0).normal(size=1_000_000)
    stress_mpa = np.convolve(noise, np.hanning(25), "same")
    stress_mpa[654_321] = 15
    text = "Sample rate: 2000 Hz\nStress (MPa)\n" + "\n".join(map("{:.3f}".format, stress_mpa.tolist()))
    (tmp_path / "long.csv").write_text(text)
    panel.upload("Record", tmp_path / "long.csv").answered()
    assert "1\u202f000\u202f000 samples at 2000 Hz" in panel.answer.text_content()
    assert "no transfer function" in panel.answer.inner_text()  # The example's went with its record.
    outline = panel.traces("Signal")[0]["y"]
    assert max(outline) == 15
    # The page stays responsive since it holds none of the samples.
    assert len(outline) <= 2000
    assert console.page.evaluate("document.querySelectorAll('*').length") < 3000
    ann, dirlik, rainflow = panel.readouts()
    assert (ann, dirlik) == pytest.approx(
        (rainflow, rainflow), rel=0.1
    )  # The load is stationary and Gaussian.


def test_repair(console, server):
    panel = console.open("repair", REPAIR)
    assert "Model of simulated data" in panel.region.inner_text()
    panel.enter("Patch thickness", 1).answered()
    curve = panel.trace("over that without", "Predicted")
    asked = server.get("/openapi.json").json()["paths"]["/v1/repair/{model}/predict"]["post"]["requestBody"]
    patch = asked["content"]["application/json"]["example"] | {
        "patch_thickness_mm": 1,
        "half_crack_mm": curve["x"],
    }
    expected = server.post("/v1/repair/al2024-simulated/predict", json=patch).json()
    assert curve["y"] == expected["nsif"]
    saved = panel.download("Curve")
    assert numbers(saved, "sif_mpa_sqrt_m") == pytest.approx(expected["sif_mpa_sqrt_m"])
    assert "simulated" in saved[0]["model"]

    assert "outside the model's domain" in panel.enter("Patch thickness", 3).problem("Patch thickness")
    assert "number" in panel.enter("Patch thickness", "1,200").problem("Patch thickness")
    panel.enter("Patch thickness", 1).answered()
    assert panel.field("Patch thickness").get_attribute("aria-invalid") is None


def test_models(console, server):
    panel = console.open("models", "Model cards")
    for entry in server.get("/v1/models").json()["models"]:
        if not entry["shipped"]:
            continue
        path = f"{entry['task']}/{entry['name']}"
        card = server.get(f"/v1/{path}").json()
        panel.region.get_by_role("link", name=path).click()
        expect(panel.answer.get_by_role("heading", name=path)).to_be_visible()
        assert card["data"]["origin"] in panel.answer.inner_text()
        assert f"Model of {card['data']['kind']} data" in panel.answer.inner_text()
        errors = [metric["mae"] for metric in card["metrics"]]
        assert [number(row[3]) for row in panel.rows("Held-out errors")] == pytest.approx(errors, rel=5e-3)
        assert [row[0] for row in panel.rows("Domain")] == [each["name"] for each in card["inputs"]]
        assert numbers(panel.download("Held-out errors"), "MAE") == pytest.approx(errors)
