"""A history with no baseline, and a user's own stages, through the commands."""

import json
import os
import shlex
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.workspace.folder import Workspace
from assignable.workspace.inputs import read_baseline


@pytest.fixture
def year(tmp_path, monkeypatch):
    """Good in rows 61 to 260, but for an upset."""
    monkeypatch.chdir(tmp_path)
    rows = np.arange(300)
    width = np.random.default_rng(0).standard_normal(300) + 7 * (rows < 60) - 7 * (rows >= 260)
    width[100:106] += 8
    table = pd.DataFrame({"<b>w$,1$": width.round(3), "phase": np.where(rows < 60, "<i>trial", "series")})
    table.to_csv("last year.csv", sep=";", index=False)
    return table


def test_the_recommended_command_fits_the_good_rows(run, diagnose, year):
    found = diagnose("last year.csv")
    assert [(each["first_row"], each["last_row"]) for each in found["stages"]] == [
        (1, 60),
        (61, 260),
        (261, 300),
    ]
    assert [each["kind"] for each in found["incidents"] if each["severity"] != "weak"] == [
        "change",
        "upset",
        "change",
    ]
    assert (found["in_control"], found["baseline"]["exclude"]) == (False, "1-60,101-106")
    status, out, _ = run("diagnose", "last year.csv", "--fail-on-alarm")
    assert status == 1 and f"  {found['baseline']['command']}\n" in out
    assert run(*shlex.split(found["baseline"]["command"])[1:])[0] == 0
    good = year.iloc[:, 0].drop([*range(60), *range(100, 106), *range(260, 300)])
    assert assignable.load("last year.assignable").process.mean == pytest.approx([good.mean()])
    assert assignable.review(year).baseline.options["exclude"] == [*range(1, 61), *range(101, 107)]


def test_with_stages_the_command_still_reads_the_file(run, diagnose, year):
    command = diagnose("last year.csv", "--stage", "phase")["baseline"]["command"]
    assert run(*shlex.split(command)[1:])[0] == 0
    assert assignable.load("last year.assignable").process.names == ("<b>w$,1$",)


def test_the_report_has_the_stages_and_keeps_names_as_text(run, year, tmp_path):
    run(
        "diagnose",
        "last year.csv",
        "--stage",
        "phase",
        "--report",
        "r.html",
        "--spec",
        "<b>w$,1$=-6:12",
        "--part",
        "A7",
    )
    page = (tmp_path / "r.html").read_text()
    assert "&lt;i&gt;trial" in page and "<i>trial" not in page and "<b>w$" not in page
    assert all(words in page for words in ("3 stages", "Lasting changes", "brief upsets", "LSL -6", "A7"))
    assert len(assignable.review(year).plot().axes) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--arl0 100", "--arl0 needs a baseline"),
        ("--scores s.csv", "--scores needs a baseline"),
        ("--stage nothing", "no column 'nothing'"),
        ("--exclude 5-300", "at least 8 rows"),
    ],
)
def test_what_a_review_cannot_do_is_refused(run, year, options, cause):
    status, _, error = run("diagnose", "last year.csv", *options.split())
    assert status == 2 and cause in error


def test_each_stage_of_a_chart_has_the_limits_that_it_would_have_alone(run, year, tmp_path):
    status, out, _ = run(
        "chart", "individuals", "last year.csv", "--stage", "phase", "--json", "--plot", "c.svg"
    )
    found, alone = json.loads(out), assignable.chart("individuals", year[60:])
    assert status == 0 and found["upper"][60:] == pytest.approx([alone.upper] * 240)
    assert [row for row in found["signals"] if row > 60] == [row + 60 for row in alone.signals]
    assert [(each["name"], each["first_row"]) for each in found["stages"]] == [
        ("<i>trial", 1),
        ("series", 61),
    ]
    assert "Stage series: centre" in run("chart", "individuals", "last year.csv", "--stage", "phase")[1]
    with pytest.raises(assignable.InputError, match="baseline_rows or stage"):
        assignable.chart("individuals", year, baseline_rows=50, stage="phase")


def test_stages_within_groups_and_a_label_that_comes_back():
    rows = np.arange(120)
    data = {"head": rows % 2, "lot": np.array([*"aba"])[rows // 40], "x": np.sin(rows**2.0) + rows // 40}
    charts = assignable.chart("individuals", data, by="head", stage="lot")
    assert [*charts.charts][:3] == ["0 / a", "0 / b", "0 / a (from row 81)"]
    assert charts.center[81] == pytest.approx(data["x"][81::2].mean()) and len(charts.plot().axes) == 2


@mock.patch.dict(os.environ)
def test_init_chooses_the_baseline(run, year):
    status, out, _ = run("init", "line", "--measurements", "last year.csv")
    workspace = Workspace.open("line")
    assert status == 0 and "Use rows 61 to 260" in out and len(read_baseline(workspace)) == 260
    assert workspace.params.data.exclude == [*range(1, 61), *range(101, 107)]
    pd.DataFrame({"x": np.sin(np.arange(90.0) ** 2) + np.arange(90) / 5}).to_csv("drift.csv", index=False)
    status, _, error = run("init", "other", "--measurements", "drift.csv")
    assert status == 2 and "No stretch is steady" in error and not Path("other").exists()
