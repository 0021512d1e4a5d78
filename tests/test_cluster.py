"""On a Dask cluster, training and large sweeps give what one core gives."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from tests.running import ROOT, free_port

DASK = Path(sys.executable).parent / "dask"


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    address = f"tcp://127.0.0.1:{free_port()}"
    on_loopback = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    commands = (
        ("scheduler", "--host", address, *on_loopback),
        ("worker", address, "--host", "127.0.0.1", "--nthreads", "2", "--no-nanny", *on_loopback),
    )
    folder = tmp_path_factory.mktemp("dask")
    processes = [
        subprocess.Popen([DASK, *command], cwd=folder, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_training_gives_the_same_model(dogbone, model_dir, scheduler):
    before = tasks_run(scheduler)
    for where in (("--jobs", 1), ("--scheduler", scheduler.scheduler.address)):
        dogbone("train", "repair", "--name", "clustered", "--cases", 20, "--recipe", "paper", *where)
    assert tasks_run(scheduler) > before
    alone, spread = (model_dir / "repair" / "clustered" / version / "manifest.json" for version in "12")
    assert alone.read_text() == spread.read_text()


def test_a_large_sweep_gives_the_same_damage(dogbone, scheduler, tmp_path):
    gain = np.random.default_rng(0).normal(size=(33_000, 2))
    np.savez(tmp_path / "modes.npz", frequency_hz=[14, 27], damping_ratio=[0.05, 0.05], gain=gain)
    sweep = ("predict", "fatigue", "nsm", ROOT / "examples" / "data" / "simulated-road-load.csv")
    sweep += ("--transfer", tmp_path / "modes.npz", "--input-unit", "g", "--output-unit", "MPa")
    sweep += ("--sn-exponent", 5, "--only", "equivalent_amplitude")
    before = tasks_run(scheduler)
    alone, spread = (
        dogbone(*sweep, *where).stdout for where in ((), ("--scheduler", scheduler.scheduler.address))
    )
    assert tasks_run(scheduler) > before
    # Chunks of another size change the order of float32 sums.
    np.testing.assert_allclose(np.array(spread.split(), float), np.array(alone.split(), float), rtol=1e-5)
