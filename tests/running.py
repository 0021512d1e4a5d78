"""The real command and the real server, as tests run them."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parent.parent
FIXTURE_MODELS = ROOT / "tests" / "fixtures" / "models"
EXECUTABLE = Path(sys.executable).parent / "dogbone"


def environment(model_dir, settings):
    """Of the developer's own settings, only the data folder reaches a test."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("DOGBONE_") or k == "DOGBONE_DATA_DIR"}
    own = {f"DOGBONE_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | own | {"DOGBONE_MODEL_DIR": str(model_dir)}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Command:
    """`dogbone("models")` runs the command, checks how it ended, and returns the finished process."""

    def __init__(self, model_dir):
        self.model_dir = model_dir

    def __call__(self, *arguments, fails=False, **settings):
        done = subprocess.run(
            [EXECUTABLE, *map(str, arguments)],
            env=environment(self.model_dir, settings),
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done


class Server:
    """A `dogbone serve` on loopback, ready inside its `with` block. Keywords are DOGBONE_* settings."""

    def __init__(self, model_dir, log_dir, *arguments, executable=EXECUTABLE, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.stdout, self.stderr = (log_dir / f"{self.port}.{name}" for name in ("out", "err"))
        with self.stdout.open("wb") as stdout, self.stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                [executable, "serve", "--port", str(self.port), *arguments],
                env=environment(model_dir, settings),
                cwd=log_dir,
                stdout=stdout,
                stderr=stderr,
            )
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def __enter__(self):
        deadline = time.monotonic() + 300  # The first start compiles.
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if self.client.get("/ready").is_success:
                    return self
            except httpx.TransportError:
                pass
            time.sleep(0.1)
        self.__exit__()
        raise AssertionError(
            f"The server did not start:\n{self.stderr.read_text()}{self.stdout.read_text()[-3000:]}"
        )

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        self.process.wait(120)

    def log(self):
        return [json.loads(line) for line in self.stdout.read_text().splitlines()]
