import html
import re

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.faults.patterns import PATTERNS
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.report.html import MOST, render_report
from tests.browser import DESK, PHONE, chromium, overflows

ODD_NAMES = ["<script>alert(1)</script>", "$\\frac{a$ & {{ 7*7 }}", '直径 "مم" Ø', "x" * 200]


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<(style|title)>.*?</\1>|<[^>]*>", " ", page, flags=re.S)).split())


def noise(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def given(names, arl0=370, subgroup=1):
    process = assignable.Process.given(np.zeros(len(names)), np.eye(len(names)), list(names), subgroup)
    return assignable.Diagnoser.for_process(process, arl0)


@pytest.fixture(scope="module")
def pair():
    return given("ab")


@pytest.fixture(scope="module")
def odd_result():
    data = noise(160, ODD_NAMES)
    data.iloc[130:] += 4
    data.insert(0, "when", pd.date_range("2026-03-01", periods=160, freq="h"))
    causes = pd.DataFrame({"pattern": ["shift"], "cause": ["<img src=x onerror=alert(1)>"]})
    return assignable.fit(data[:100], arl0=500, causes=causes).diagnose(data, baseline_rows=100)


def test_the_report_tells_the_story_in_order(wear_result, tmp_path):
    wear_result.to_html(tmp_path / "report.html")
    text = text_of((tmp_path / "report.html").read_text(encoding="utf-8"))
    [incident] = wear_result.incidents
    story = [
        "tool_wear.csv",
        f"Out of control since row {incident.onset_row}",
        f"Alarm row {incident.alarm_row}",
        f"−{incident.variables[0].size_in_units:.3g}",
        incident.likely_causes[0],
        "Hotelling's T²",
        "Recurrence plots",
        "The baseline is short (24 rows)",
        "ID1 7.941817",
        "Not monitored: sample",
        "ARL0 370",
        f"Sigma estimator {wear_result.model.process.health.estimator}",
        "no run rules",
    ]
    assert [text.index(part) for part in story] == sorted(text.index(part) for part in story)


def test_a_process_in_control_still_gets_its_plots(pair):
    text = text_of(render_report(pair.diagnose(noise(60, "ab"))))
    assert "In control No incident in 60 rows" in text
    assert "The measurements from start to end a" in text
    assert "given, not estimated" in text


def test_a_notebook_gets_a_fragment_whose_styles_stay_inside(wear_result):
    fragment = wear_result._repr_html_()
    styles = re.sub(r"@media[^{]*{", "", re.search("<style>(.*)</style>", fragment, re.S)[1])
    selectors = [one.strip() for group in re.findall(r"([^{}]+){", styles) for one in group.split(",")]
    assert "<html" not in fragment
    assert len(selectors) > 50
    assert all(selector.startswith(".assignable") for selector in selectors)


@pytest.mark.parametrize("subgroup", [1, 4])
def test_every_pattern_is_drawn(subgroup):
    model = given("ab", subgroup=subgroup)
    for name, pattern in PATTERNS.items():
        fault = Disturbance(name, [1.5 * pattern.sizes[1], 0], onset=21)
        page = render_report(model.diagnose(simulate(Scenario(model.process, (fault,)), 1, 60)[0]))
        assert re.search(r'class="fit" d="M[\d. h]+L', page), name
        assert not re.search(r"\bnan\b|\binf\b|None", page), name


@pytest.mark.parametrize("rows", [[[0.0, 0.0]], [[50.0, np.nan]], [[0, 0], [np.nan, np.nan], [1e99, 0]]])
def test_a_few_odd_rows_give_a_whole_report(pair, rows):
    page = render_report(pair.diagnose(np.array(rows)))
    assert "Settings" in page
    assert not re.search(r"\bnan\b|\binf\b", page)


def test_a_constant_that_moves_is_plotted():
    data = noise(120, "ab").assign(b=5.0)
    data.loc[110:, "b"] = 6.0
    page = render_report(assignable.fit(data[:100], columns=["a", "b"]).diagnose(data, baseline_rows=100))
    assert "b shift 111 ongoing +1.00 –" in text_of(page)
    assert 'aria-label="b by row"' in page


def test_a_streams_update_may_begin_after_the_onset(pair):
    live, data = pair.stream(), noise(200, "ab")
    data.loc[50:, "a"] += 4
    live.update(data[:190])
    assert "Out of control since row 51" in text_of(render_report(live.update(data[190:])))


def test_a_million_rows_and_thousands_of_incidents_stay_small_and_show_the_spike(pair):
    data = noise(10**6, "ab")
    data.loc[777_776, "b"] = 30
    result = pair.diagnose(data)
    page = render_report(result)
    [spike] = [
        n for n, one in enumerate(result.incidents, 1) if one.onset_row <= 777_777 <= (one.end_row or 0)
    ]
    assert len(result.incidents) > MOST["listed"]
    assert len(page) < 1_500_000
    assert f"Incident {spike:,}: spike in b" in text_of(page)
    assert page.count('<section class="incident"') == 1
    whole = page[page.index("The measurements from start to end") :].split('aria-label="b by row"')[1]
    points = re.findall(r"([\d.]+) ([\d.]+)", re.search(r'class="data" d="([^"]*)"', whole)[1])
    assert min(points, key=lambda point: float(point[1]))[0] == "77.78"


def test_hundreds_of_variables_are_all_named_and_few_are_plotted():
    names = [f"tag{j}" for j in range(200)]
    data = noise(40, names)
    data.iloc[20:] += 3
    result = given(names, arl0=20).diagnose(data)
    page = render_report(result)
    assert page.count('<figure class="plot">') <= (len(result.incidents) + 1) * MOST["plots"] + 2
    assert set(names) <= set(re.findall(r"tag\d+", page))


def test_in_a_browser_it_is_offline_inert_narrow_enough_and_printable(odd_result, tmp_path):
    odd_result.to_html(tmp_path / "report.html")
    with chromium() as browser:
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        shown = page.inner_text("body")
        assert all(name in shown for name in [*ODD_NAMES, "<img src=x", "2026-03-06 10:00"])
        assert (page.locator("script, img").count(), len(requests)) == (0, 1)
        for width in (DESK, PHONE):
            page.set_viewport_size({"width": width, "height": 800})
            assert not overflows(page)
        assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 7


@pytest.mark.filterwarnings("ignore:Glyph")  # This machine may have no font for Chinese.
def test_plot_keeps_names_as_text(odd_result):
    figure = odd_result.plot()
    assert figure._repr_png_().startswith(b"\x89PNG")
    titles = {axes.get_title("left").replace("\\$", "$") for axes in figure.axes}
    assert {*ODD_NAMES[:3], "Score"} <= titles
