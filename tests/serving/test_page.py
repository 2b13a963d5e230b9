"""The upload page, in a real browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from assignable.diagnoser.saved import CHAMPION
from tests.browser import DESK, PHONE, chromium, overflows
from tests.serving.support import running

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A page that may neither fail nor ask anything of another host."""
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
    yield page
    page.close()
    assert errors == []
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in requests)


def report_in(page):
    return page.frame_locator("#report")


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_a_dropped_file_is_judged_by_the_champion(page, server, examples, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(server.url)
    expect(page.locator("#model")).to_have_text("It watches ID1, ID2.")
    page.evaluate(DROP, ["<b>wear.csv", (examples / "tool_wear.csv").read_text()])
    expect(report_in(page).locator("h1")).to_contain_text("Out of control")
    expect(report_in(page).locator(".source")).to_contain_text("<b>wear.csv")
    assert not any(map(overflows, page.frames))
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename.endswith("wear-report.html")
    assert "Incident 1" in download.value.path().read_text(encoding="utf-8")


def test_another_process_is_judged_by_its_own_first_rows(page, server, wear, tmp_path):
    wear.rename(columns={"ID1": "Größe", "ID2": "直径"}).to_excel(tmp_path / "other.xlsx", index=False)
    page.goto(server.url)
    page.set_input_files("#file", tmp_path / "other.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("no column 'ID1', 'ID2'")
    page.fill("#baseline_rows", "24")
    page.fill("#arl0", "100")
    page.click("#submit")
    expect(report_in(page).locator("#incident-1 h2")).to_contain_text("直径")
    expect(report_in(page).locator("article")).to_contain_text("rows 1–24 of this data")
    expect(report_in(page).locator("article")).to_contain_text("ARL0 100")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_each_group_can_be_given_its_own_first_rows(page, server, wear):
    table = pd.concat([wear.assign(head="worn"), wear[:30].assign(head="new")])
    page.goto(server.url)
    page.check("#own")
    page.fill("#by", "head")
    page.fill("#baseline_each", "24")
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.evaluate(DROP, ["heads.csv", table.to_csv(index=False)])
    expect(report_in(page).locator("h1")).to_contain_text("Out of control in group worn")
    assert not any(map(overflows, page.frames))


def test_a_file_that_needs_an_option_can_be_settled_on_the_page(page, server, wear):
    page.goto(server.url)
    page.evaluate(DROP, ["export.csv", wear.to_csv(index=False) + "51,faulty,7.94\n"])
    expect(page.get_by_role("alert")).to_contain_text("--missing")
    page.fill("#missing", "faulty")
    page.click("#submit")
    expect(report_in(page).locator(".source")).to_contain_text("51 rows")


def test_the_api_page_lists_the_endpoints(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.locator("#api")).to_contain_text("Judge the next rows of a stream")


def test_with_a_token_the_page_asks_for_it(page, champion, examples, tmp_path):
    champion.save(tmp_path / CHAMPION)
    with (
        running("assignable", folder=tmp_path, ASSIGNABLE_TOKEN="s3cret") as server,
        server.client() as client,
    ):
        statuses = [
            client.get(path).status_code for path in ("/model", "/metrics", "/docs.json", "/schema.json")
        ]
        assert statuses == [401] * 4
        page.goto(server.url)
        page.set_input_files("#file", examples / "tool_wear.csv")
        expect(page.get_by_role("alert")).to_contain_text("token")
        page.fill("#token", "s3cret")
        page.click("#submit")
        expect(report_in(page).locator("h1")).to_contain_text("Out of control")
    assert "s3cret" not in server.log


def test_a_file_with_no_baseline_is_reviewed(page, server, wear):
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.goto(server.url)
    page.check("#history")
    expect(page.locator("#arl0")).to_be_hidden()
    page.evaluate(DROP, ["wear.csv", wear.to_csv(index=False)])
    expect(report_in(page).locator("h1")).to_have_text("Not in control")
    expect(report_in(page).locator("article")).to_contain_text("assignable fit wear.csv --baseline-rows")
    assert not any(map(overflows, page.frames))
    page.fill("#stage", "tool")
    page.evaluate(DROP, ["wear.csv", wear.assign(tool=["old"] * 20 + ["new"] * 30).to_csv(index=False)])
    expect(report_in(page).locator(".stages")).to_contain_text("old")
