import json

import numpy as np
import pytest


@pytest.fixture
def gauge(tmp_path):
    """An export with its limits in rows of their own."""
    values = 8 + 0.02 * np.random.default_rng(0).standard_normal(60)
    lines = [
        "No;<b>d",
        "USL;8,1",
        "LSL;7,9",
        *(f"{at};{value:.3f}".replace(".", ",") for at, value in enumerate(values, 1)),
    ]
    (path := tmp_path / "gauge.csv").write_text("\n".join(lines))
    return path


def test_the_files_own_limits_give_json_and_a_report(run, gauge, tmp_path):
    status, out, _ = run("capability", gauge, "--json", "--report", tmp_path / "r.html", "--part", "<b>7")
    (found,) = json.loads(out)["variables"]
    assert (status, found["name"], found["stable"]) == (0, "<b>d", True)
    assert found["pp"]["lower"] < 0.2 / 0.12 < found["pp"]["upper"]
    page = (tmp_path / "r.html").read_text()
    assert page.index("<h1>Stable</h1>") < page.index("Ppk") and "USL 8.1</text>" in page
    assert "<b>d" not in page and "&lt;b&gt;7" in page


def test_a_models_limits_are_used_and_stability_is_said_first(run, examples, tmp_path):
    data, model = examples / "tool_wear.csv", tmp_path / "model"
    run("fit", data, "--baseline-rows", 24, "--spec", "ID1=7.939:7.945", "--out", model)
    out = run("capability", data, "--model", model, "--spec", "ID2=7.939:")[1]
    assert out.startswith("Not stable: ") and "ID1, 7.939 to 7.945" in out and "ID2, at least 7.939" in out
    assert run("capability", data, "--model", model, "--exclude", "25-50")[1].startswith("Stable: ")
