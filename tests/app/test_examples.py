"""The clients in examples/, run against the real server."""

import csv
import re
import shutil
import subprocess
import sys

import pytest

from tests.running import ROOT, Server, environment

EXAMPLES = ROOT / "examples"
KEY = "a-key-for-the-examples"
ALLOY = {"alloy": "Mg-6Zn-0.5Zr", "route": "extruded", "aged": False}
# The example of ASTM E1049 has these ranges and counts; the clients ask for k = 5 at 10⁶ cycles.
ASTM_CYCLES = {3: 0.5, 4: 1.5, 6: 0.5, 8: 1, 9: 0.5}
AMPLITUDE = (sum(count * (span / 2) ** 5 for span, count in ASTM_CYCLES.items()) / 1e6) ** (1 / 5)


@pytest.fixture(scope="module")
def keyed(model_dir, tmp_path_factory):
    with Server(model_dir, tmp_path_factory.mktemp("keyed"), api_key=KEY) as running:
        running.client.headers["X-API-Key"] = KEY
        yield running.client


@pytest.fixture(params=["server", "keyed"])
def client(request):
    return request.getfixturevalue(request.param)


def run(client, folder, *command):
    settings = {"url": str(client.base_url).rstrip("/"), "api_key": client.headers.get("X-API-Key", "")}
    variables = environment(folder, settings) | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uts_mpa(client, **more):
    return client.post("/v1/alloy/magnesium/predict", json=ALLOY | more).json()["uts_mpa"][0]


def test_curl(client, tmp_path):
    printed = run(client, tmp_path, "sh", EXAMPLES / "client.sh")
    assert float(printed.splitlines()[1]) == pytest.approx(uts_mpa(client))
    assert re.search(r'"strain_pct":\[[\d.]+,[\d.]+\]', printed)
    answered = list(csv.DictReader((tmp_path / "repairs.csv").read_text("utf-8-sig").splitlines()))
    assert len(answered) == len((EXAMPLES / "data/repair-designs-simulated.csv").read_text().splitlines()) - 1
    assert all(0 < float(row["nsif"]) < 1 for row in answered)


def test_python(client, tmp_path):
    printed = run(client, tmp_path, sys.executable, EXAMPLES / "client.py")
    assert f"Mg-6Zn-0.5Zr: UTS {uts_mpa(client):.0f} MPa" in printed
    assert "repairs: NSIF 0." in printed
    assert f"Equivalent amplitude: {AMPLITUDE:.4f}" in printed


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="GNU Octave is not installed")
def test_matlab_in_octave(client, tmp_path):
    printed = run(client, tmp_path, "octave-cli", "--norc", EXAMPLES / "client.m")
    assert f"Mg-6Zn-0.5Zr: UTS {uts_mpa(client, extrusion_ratio=25):.0f} MPa" in printed
    assert f"Equivalent amplitude: {AMPLITUDE:.4f}" in printed
