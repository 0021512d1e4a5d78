import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.running import Command, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The public data (docs/data.md). CI may not skip the tests that need it."""
    if not os.environ.get("DOGBONE_DATA_DIR"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("DOGBONE_DATA_DIR is not set")
    return Path(os.environ["DOGBONE_DATA_DIR"]).resolve()


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    """Shared by `dogbone` and `server`: what one trains, the other serves."""
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def dogbone(model_dir):
    return Command(model_dir)


@pytest.fixture(scope="session")
def server(model_dir, tmp_path_factory):
    """An httpx client of a real `dogbone serve`."""
    with Server(model_dir, tmp_path_factory.mktemp("server")) as running:
        yield running.client
