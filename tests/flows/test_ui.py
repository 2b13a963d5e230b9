import re

import psutil

from tests.browser import chromium


def test_the_first_page_ranks_the_classifiers_and_says_why_the_champion_won(copied):
    board = copied.read("reports/leaderboard.json")
    with copied.mlflow() as mlflow:
        mlflow.create_experiment("a newer one")
    with copied.background("assignable", "ui", "--port", 0) as said, chromium() as browser:
        url = copied.until(lambda: re.search(r"http://\S+", said()))[0]
        port = int(re.search(r":(\d+)/", url)[1])
        listening = [
            c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr.port == port
        ]
        assert set(listening) == {"127.0.0.1"}
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.route(lambda address: not address.startswith("http://127.0.0.1"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        page.goto(url)
        page.get_by_text(board["why"][:60]).first.wait_for()
        names = page.locator(".ag-pinned-left-cols-container [role=row] a")
        names.first.wait_for()
        places = {link.inner_text(): link.bounding_box()["y"] for link in names.all()}
        assert sorted(places, key=places.get) == list(board["classifiers"])
        score = page.get_by_text(str(board["classifiers"][board["best"]]["validation_macro_f1"])[:8]).first
        assert score.bounding_box()["x"] < 900

        page.get_by_role("button", name="Classifiers").click()
        page.get_by_test_id("saved-views-item-versions").click()
        page.get_by_text("false_alarms", exact=True).wait_for()
        page.get_by_text("version 1: promoted").click()
        page.goto(f"{page.url.split('?')[0]}/artifacts/arl_curve.png")
        page.wait_for_function("[...document.images].some(image => image.naturalHeight > 400)")
        page.goto(url.split("#")[0] + "#/models/roller-head")
        assert "champion" in page.get_by_role("row").filter(has_text="Version 1").inner_text()
