import json

import pytest

from assignable.cli.main import main


@pytest.fixture
def run(examples, capsys):
    def run(kind, *arguments):
        status = main(["chart", kind, str(examples / "tool_wear.csv"), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_json_stands_alone_and_the_plot_is_written(run, tmp_path):
    status, out, _ = run(
        "t2", "--baseline-rows", 24, "--alpha", 0.01, "--json", "--plot", tmp_path / "t2.png"
    )
    document = json.loads(out)
    assert (status, len(document["statistic"]), document["lower"]) == (0, 50, 0)
    assert document["signals"] == list(range(45, 51))
    assert (tmp_path / "t2.png").read_bytes().startswith(b"\x89PNG")


def test_the_text_gives_signals_rules_and_method(run):
    status, out, _ = run("individuals", "--columns", "ID2", "--baseline-rows", 24, "--fail-on-alarm")
    assert status == 1
    assert all(words in out for words in ("Signals: 45-50", "two_of_three", "mean moving range / d2"))


def test_settings_reach_the_chart(run, examples):
    arguments = [
        "--baseline",
        examples / "loading_error.csv",
        "--exclude",
        "40-50",
        "--smoothing",
        0.2,
        "--arl0",
        200,
    ]
    document = json.loads(run("mewma", *arguments, "--json")[1])
    assert document["upper"] == pytest.approx(9.64757, abs=1e-5)
    assert "Baseline rows left out of the estimates: 40-50." in document["notes"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["ewma"], "ID1, ID2"), (["xbar", "--columns", "ID1"], "subgroup"), (["t2", "--alpha", 2], "alpha")],
)
def test_a_mistake_gives_status_2_and_one_message(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
