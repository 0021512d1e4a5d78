"""The pages beside the console: Swagger UI and a training report."""

from playwright.sync_api import expect

from tests.training.reported import MARKUP, report


def try_out(block):
    """The status of the answer, or what Swagger UI objects to."""
    heading = block.locator(".opblock-summary-control")
    for button in (heading, block.locator(".try-out__btn"), block.locator("button.execute")):
        button.dispatch_event("click")
    outcome = block.locator(".live-responses-table .response .response-col_status, .validation-errors")
    status = outcome.text_content()
    heading.dispatch_event("click")
    return status


def test_try_it_out_works_unedited_on_every_route(page, server):
    paths = server.get("/openapi.json").json()["paths"]
    page.goto(f"{server.base_url}/docs")
    blocks = page.locator(".opblock")
    expect(blocks).to_have_count(sum(map(len, paths.values())))
    statuses = {block.get_attribute("id"): try_out(block) for block in blocks.all()}
    assert statuses == dict.fromkeys(statuses, "200")


def test_a_report_draws_its_plots_from_its_one_file(page, tmp_path):
    (tmp_path / "report.html").write_text(report(), "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".plot .cartesianlayer")).to_have_count(4)
    parity = page.get_by_role("img", name="Predicted against true")
    expect(parity.locator(".scatterlayer .point")).to_have_count(30)
    assert MARKUP in page.get_by_role("img", name="Importance").locator(".ytick").all_text_contents()
    assert page.locator("main img, main a").count() == 0
