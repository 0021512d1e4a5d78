"""The cluster profile's nginx configuration, in real nginx before two servers."""

import shutil
import subprocess

import httpx
import pytest

from tests.app.patch import PATCH, ROUTE, patches
from tests.running import ROOT, Server, free_port


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_nginx_spreads_requests_and_outlasts_a_replica(tmp_path):
    port = free_port()
    with Server(tmp_path, tmp_path, api_key="k") as first, Server(tmp_path, tmp_path, api_key="k") as second:
        upstream = f"server 127.0.0.1:{first.port}; server 127.0.0.1:{second.port};"
        config = (ROOT / "deploy" / "nginx.conf").read_text().replace("/tmp/", f"{tmp_path}/")
        config = config.replace("server replica:8000;", upstream).replace(
            "listen 8080", f"listen 127.0.0.1:{port}"
        )
        (tmp_path / "nginx.conf").write_text(config)
        transport = httpx.HTTPTransport(retries=6)
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers={"X-API-Key": "k"}, transport=transport, timeout=60
        )
        with (
            subprocess.Popen(
                ["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", "daemon off;"]
            ) as nginx,
            client,
        ):
            try:
                assert all(client.post(ROUTE, json=PATCH).is_success for _ in range(10))
                assert all(any(line.get("path") == ROUTE for line in one.log()) for one in (first, second))
                assert len(client.post(ROUTE, json=patches(100_000)).json()["nsif"]) == 100_000
                assert client.post(ROUTE, json=PATCH, headers={"X-API-Key": "wrong"}).status_code == 401
                first.process.kill()
                first.process.wait()
                assert all(client.post(ROUTE, json=PATCH).is_success for _ in range(10))
            finally:
                nginx.terminate()
