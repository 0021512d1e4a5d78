"""What holds in every view: the keyboard, the key, the order of answers, users' text, a lab's own models."""

import shutil
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import FATIGUE, FORECAST, PROPERTIES, RECORD, REPAIR, SEARCH, Console
from tests.running import FIXTURE_MODELS, Server

KEY = "a-key-for-this-test"
MARKUP = "<img src=x onerror=alert(1)><a href='y'>z</a>"
UNLABELLED = """() => [...document.querySelectorAll("input, select, textarea, button")]
  .filter((each) => !(each.labels.length || each.ariaLabel || (each.matches("button") && each.textContent)))
  .map((each) => each.outerHTML)"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A server with a key and with models of its own."""
    folder = tmp_path_factory.mktemp("lab")
    with Server(shutil.copytree(FIXTURE_MODELS, folder / "models"), folder, api_key=KEY) as running:
        yield running


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("target => target === document.activeElement"):
            assert target.evaluate("target => getComputedStyle(target).outlineStyle") == "solid"
            return
    pytest.fail(f"Tab does not reach {target}")


def give_key(page, key):
    expect(page.get_by_label("API key", exact=True)).to_be_focused()
    page.keyboard.type(key)
    page.keyboard.press("Enter")


def test_by_keyboard_alone(console, page):
    console.open("models", "Model cards")
    tab_to(page, page.get_by_role("link", name="Repair", exact=True))
    page.keyboard.press("Enter")
    panel = console.panel(REPAIR).answered()
    tab_to(page, panel.field("Patch height"))
    page.keyboard.type("-5")
    tab_to(page, panel.region.get_by_role("button", name="Predict"))
    page.keyboard.press("Enter")
    expect(panel.field("Patch height")).to_be_focused()
    expect(panel.region.get_by_role("status").first).to_contain_text("patch_height_mm")
    page.keyboard.press("Control+A")
    page.keyboard.type("30\n")
    tab_to(page, panel.answered().region.get_by_role("button", name="Curve as CSV"))
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert ",30.0," in started.value.path().read_text()


def test_an_older_answer_never_replaces_a_newer(console, page):
    panel = console.open("repair", REPAIR)
    held = []
    page.route("**/predict", lambda route: held.append((route, route.fetch())), times=1)
    panel.field("Patch width").fill("12")
    expect(panel.region).to_have_attribute("data-state", "edited")
    with page.expect_request("**/predict"):
        panel.field("Patch width").blur()
    while not held:
        page.wait_for_timeout(20)
    shown = panel.enter("Patch width", 36).answered().rows("Predictions")
    for route, late in held:
        assert late.json()["patch_width_mm"][0] == 12
        route.fulfill(response=late)
    assert panel.download("Curve")[0]["patch_width_mm"] == "36.0"
    assert panel.rows("Predictions") == shown


def test_names_and_cells_stay_text_and_the_snippets_run(console, page, tmp_path):
    panel = console.open("fatigue", FATIGUE)
    name = '-it\'s; "a", $(echo x) `y` \\ <img src=x> µ.csv'
    channel = "@" + MARKUP
    load = np.convolve(np.random.default_rng(0).normal(size=8000), np.hanning(15), "same")
    rows = "".join(f"{row / 200}\t{value:.3f}\t0\n" for row, value in enumerate(load))
    (tmp_path / name).write_text(f"Time (s)\t{channel}\tspare\n{rows}")
    assert MARKUP in panel.upload("Record", tmp_path / name).problem("Channel")
    panel.enter("Channel", channel).answered()
    gains = "".join(f"{MARKUP}\t{frequency_hz}\t2\t0\n" for frequency_hz in (0, 50, 100))
    (tmp_path / "-").write_text(f"node\tfrequency_hz\treal\timag\n{gains}")
    panel.upload("Transfer functions, if any", tmp_path / "-").answered()

    assert name in panel.region.inner_text()
    assert panel.rows("Worst nodes")[0][0] == MARKUP
    expect(panel.figure("Signal").locator(".ytitle")).to_have_text(channel)
    expect(panel.figure("Worst nodes").locator("g.xtick")).to_have_text(MARKUP)
    assert panel.region.locator("img, svg a").count() == 0
    for answer in panel.run_snippets(tmp_path):
        assert answer["node"] == [MARKUP]
        assert answer["equivalent_amplitude"] == panel.trace("Worst nodes", "ANN")["y"]


def test_the_key_is_asked_for_and_kept_out_of_the_snippets(lab, page, tmp_path):
    page.goto(f"{lab.url}/#repair")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Try again").click()
    give_key(page, "a wrong key")
    expect(page.get_by_role("dialog")).to_contain_text("refused that key")
    give_key(page, KEY)
    panel = Console(page, lab.url).panel(REPAIR).answered()
    assert len(panel.download("Curve")) == len(panel.rows("Predictions"))
    assert KEY not in page.content()
    for answer in panel.run_snippets(tmp_path, DOGBONE_API_KEY=KEY):
        assert answer["nsif"] == panel.trace("over that without", "Predicted")["y"]


def test_a_labs_own_models_in_a_narrow_window(lab, page):
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(f"{lab.url}/#models")
    give_key(page, KEY)
    views = {
        "strain": [FORECAST, RECORD],
        "alloy": [PROPERTIES, SEARCH],
        "fatigue": [FATIGUE],
        "repair": [REPAIR],
    }
    console = Console(page, lab.url)
    for task, titles in views.items():
        console.open(task, *titles)
        own_models = [folder.name for folder in FIXTURE_MODELS.glob(f"{task}/*")]
        for panel, own in product((console.panel(title) for title in titles if title != RECORD), own_models):
            panel.field("Model").select_option(label=own)
            if panel.settled() == "refused":  # The example may lie outside this model's domain.
                panel.field("Answer outside the model's domain too").check()
                panel.region.locator("button.primary").click()
            assert f"/v1/{task}/{own}@1/" in panel.answered().snippets("curl")[0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.evaluate(UNLABELLED) == []
