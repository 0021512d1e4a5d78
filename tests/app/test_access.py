import asyncio
import os

import httpx
import pytest

from app.cli import serving
from app.main import create_app
from app.settings import Settings
from tests.app.patch import PATCH, ROUTE
from tests.running import Server

KEY = "a-key-for-this-test"


def status(settings, url, headers=None):
    """In process, so that the server can be given any address without listening on it."""

    async def get():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app(settings))) as client:
            return (await client.get(url, headers=headers)).status_code

    return asyncio.run(get())


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    with Server(
        folder, folder, api_key=KEY, allowed_hosts="lab.test", cors_origins="http://lims.test"
    ) as running:
        yield running


@pytest.mark.parametrize(
    ("host", "accepted"),
    [
        ("localhost:8000", True),
        ("[::1]:8000", True),
        ("[::1]", True),
        ("rebound.test", False),
        ("127.0.0.1.test", False),
        ("", False),
    ],
)
def test_on_loopback_the_host_header_is_checked(server, host, accepted):
    assert server.get("/v1/models", headers={"Host": host}).status_code == (200 if accepted else 400)


def test_a_proxys_host_can_be_allowed(guarded):
    assert guarded.client.get("/health", headers={"Host": "LAB.test:443"}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, 401),
        ({"X-API-Key": KEY[:-1]}, 401),
        ({"Authorization": f"Basic {KEY}"}, 401),
        ({"X-API-Key": KEY}, 200),
        ({"Authorization": f"bearer {KEY}"}, 200),
    ],
)
def test_a_key_is_needed_once_set(guarded, headers, expected):
    assert guarded.client.post(ROUTE, json=PATCH, headers=headers).status_code == expected


def test_only_probes_and_static_pages_need_no_key(guarded):
    for path in (
        "/",
        "/docs",
        "/openapi.json",
        "/health",
        "/ready",
        "/v2/health/ready",
        "/console/plotly.min.js",
    ):
        assert guarded.client.get(path).status_code == 200
    for path in ("/v1/models", "/metrics", "/v2", "/v1/alloy/magnesium"):
        assert guarded.client.get(path).status_code == 401
    assert guarded.client.get("/console/%2e%2e/settings.py").status_code == 404


def test_the_key_is_never_logged(guarded):
    guarded.client.get("/v1/models", headers={"X-API-Key": KEY}, params={"key": KEY})
    guarded.client.get("/health")
    assert any(line.get("path") == "/v1/models" for line in guarded.log())
    assert KEY not in guarded.stdout.read_text() + guarded.stderr.read_text()


def test_cors_is_off_unless_set(server, guarded):
    def allowed(client, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options(ROUTE, headers=headers).headers.get("Access-Control-Allow-Origin")

    assert allowed(server, "http://lims.test") is None
    assert allowed(guarded.client, "http://lims.test") == "http://lims.test"
    assert allowed(guarded.client, "http://other.test") is None


def test_off_loopback_a_key_is_made_and_printed(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(os, "environ", {"DOGBONE_MODEL_DIR": str(tmp_path)})
    monkeypatch.setattr(serving.uvicorn, "run", lambda *_, **__: None)
    serving.serve("0.0.0.0", 8000, 1)
    key = os.environ["DOGBONE_API_KEY"]
    assert len(key) >= 32
    assert key in capsys.readouterr().err
    assert status(Settings(), "http://lab.test/v2") == 401
    assert status(Settings(), "http://lab.test/v2", {"X-API-Key": key}) == 200


def test_an_app_put_on_another_address_without_a_key_stays_closed(tmp_path):
    settings = Settings(model_dir=tmp_path, api_key=None)
    assert status(settings, "http://lab.test/v2", {"Host": "localhost"}) == 401
