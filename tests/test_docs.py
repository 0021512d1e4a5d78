"""The docs' `bash` blocks run as they stand. `sh` blocks are set-up or long training, and do not."""

import re
import shutil
import subprocess

import pytest

from app.settings import Settings
from tests.running import EXECUTABLE, ROOT, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def script(page):
    return "\n".join(re.findall(r"^```bash\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [page for page in PAGES if script(page)], ids=lambda page: page.name)
def test_a_pages_commands_succeed(page, server, model_dir, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / ".curlrc").write_text("fail-with-body\n")
    variables = environment(model_dir, {})
    variables |= {"PATH": f"{EXECUTABLE.parent}:{variables['PATH']}", "CURL_HOME": str(tmp_path)}
    variables["LOKY_MAX_CPU_COUNT"] = "1"  # Starting workers takes longer than these small trainings.
    commands = script(page).replace("127.0.0.1:8000", server.base_url.netloc.decode())
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", commands],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "operating.md").read_text()
    assert [name for name in Settings.model_fields if f"DOGBONE_{name.upper()}" not in page] == []
