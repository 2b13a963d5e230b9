import re

import psutil

from tests.browser import chromium


def test_the_page_shows_the_runs_and_the_champion(copied):
    board = copied.read("build/tracked.json")
    with copied.background("assignable", "ui", "--port", 0) as said, chromium() as browser:
        url = copied.until(lambda: re.search(r"http://\S+", said()))[0]
        port = int(re.search(r":(\d+)/", url)[1])
        listening = [
            c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr.port == port
        ]
        assert set(listening) == {"127.0.0.1"}
        page = browser.new_page()
        page.route(lambda address: not address.startswith("http://127.0.0.1"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        page.goto(url)
        page.get_by_text("version 1: promoted").first.wait_for()
        page.goto(f"{url.split('?')[0]}/{board['mlflow_run']}/artifacts/arl_curve.png")
        page.wait_for_function("[...document.images].some(image => image.naturalHeight > 400)")
        page.goto(url.split("#")[0] + "#/models/roller-head")
        assert "champion" in page.get_by_role("row").filter(has_text="Version 1").inner_text()
