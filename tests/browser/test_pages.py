"""The pages beside the console: Swagger UI and a training report."""

from playwright.sync_api import expect

from tests.training.reported import MARKUP, report


def test_try_it_out_works_unedited_on_every_route(page, server):
    paths = server.get("/openapi.json").json()["paths"]
    page.goto(f"{server.base_url}/docs")
    blocks = page.locator(".opblock")
    expect(blocks).to_have_count(sum(map(len, paths.values())))
    expect(blocks.first).to_be_visible()
    page.add_style_tag(content="body { display: none }")  # Layout and painting would double the time.
    statuses = {}
    for block in blocks.all():
        heading = block.locator(".opblock-summary-control")
        heading.dispatch_event("click")
        block.locator(".try-out__btn").dispatch_event("click")
        block.locator("button.execute").dispatch_event("click")
        outcome = block.locator(".live-responses-table .response .response-col_status, .validation-errors")
        statuses[block.get_attribute("id")] = outcome.text_content()
        heading.dispatch_event("click")  # Swagger UI redraws every open route at each step.
    assert statuses == dict.fromkeys(statuses, "200")


def test_a_report_draws_its_plots_from_its_one_file(page, tmp_path):
    (tmp_path / "report.html").write_text(report(), "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".plot .cartesianlayer")).to_have_count(4)
    parity = page.get_by_role("img", name="Predicted against true")
    expect(parity.locator(".scatterlayer .point")).to_have_count(30)
    assert MARKUP in page.get_by_role("img", name="Importance").locator(".ytick").all_text_contents()
    assert page.locator("main img, main a").count() == 0
