"""Files as instruments, historians and inspectors write them, through the command."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest


@pytest.fixture
def saved(tmp_path):
    def saved(table, name="data.csv", **options):
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False, **options)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


@pytest.fixture
def exports(shared_data):
    return shared_data.parent / "cases" / "exports"


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def real(answer):
    return [each for each in answer["incidents"] if each["severity"] != "weak"]


def gist(answer):
    return [
        (each["group"], each["pattern"], each["onset_row"], each["end_row"], each["variables"][0]["name"])
        for each in real(answer)
    ]


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("two_tags_plain.csv", ["Oven_T", "Line_P"]),
        ("two_tags_hmi.csv", ["Oven_T", "Line_P"]),
        ("logger_four_headers.dat", ["Temp_Avg", "Press_Avg"]),
        ("labview.lvm", ["Temp", "Pressure"]),
        ("windows_1252.csv", ["Temp (°C)", "Gap (µm)"]),
    ],
)
def test_the_step_in_an_export_is_found(diagnose, exports, name, variables):
    answer = diagnose(exports / name, "--baseline-rows", 25)
    assert (answer["rows"], answer["variables"]) == (40, variables)
    assert gist(answer) == [(None, "shift", 31, None, variables[1])]


def test_one_series_after_the_other_is_no_shift(diagnose, exports):
    answer = diagnose(exports / "two_series_healthy.csv", "--baseline-rows", 25)
    assert (answer["rows"], len(answer["variables"]), answer["in_control"]) == (40, 2, True)


def test_each_metric_of_a_part_is_a_variable(diagnose, shared_data):
    path = shared_data / "shop_floor" / "battery_cells.csv"
    answer, lines = diagnose(path, "--baseline-rows", 25), pd.read_csv(path)
    assert answer["variables"] == list(lines["metric"].unique())
    assert answer["rows"] == lines["sn"].nunique()


def test_a_small_lot_with_many_defectives_signals(diagnose, exports):
    answer = diagnose(exports / "defectives.csv", "--baseline-rows", 25)
    assert gist(answer) == [(None, "spike", 36, 36, "defective")]
    assert answer["incidents"][0]["variables"][0]["rate"] == 0.2


def test_the_product_that_shifts_is_named(diagnose, saved):
    product = np.random.default_rng(1).choice(["A", "B", "C"], 450)
    struck = (product == "B") & (np.arange(450) >= 360)
    width = pd.Series(product).map({"A": 10, "B": 50, "C": 90}) + noise(450) + 10 * struck
    answer = diagnose(saved({"product": product, "width": width}), "--baseline-rows", 300)
    assert gist(answer) == [("B", "shift", struck.argmax() + 1, None, "width")]
    assert answer["verdict"].startswith("Out of control in group B")


def test_a_shift_in_one_cavity_lasts(diagnose, saved):
    cavity = np.tile([1, 2, 3, 4], 150)
    weight = 20 * cavity + noise(600) + 4 * ((cavity == 3) & (np.arange(600) >= 480))
    answer = diagnose(saved({"cavity": cavity, "weight": weight}), "--baseline-rows", 400)
    assert gist(answer) == [("3", "shift", 483, None, "weight")]
    assert answer["groups"] == [{"name": name, "rows": 150, "in_control": name != "3"} for name in "1234"]


def test_larger_lots_are_no_fault(diagnose, saved):
    sizes = np.repeat([200, 1000], 60)
    table = {"inspected": sizes, "defective": np.random.default_rng(0).binomial(sizes, 0.02)}
    assert diagnose(saved(table), "--baseline-rows", 60)["in_control"]


def test_a_small_lot_without_defectives_is_no_fault(diagnose, saved):
    sizes = np.where(np.isin(np.arange(120), [70, 85, 110]), 20, 1000)
    found = np.random.default_rng(0).binomial(sizes, 0.05) * (sizes > 20)
    assert diagnose(saved({"inspected": sizes, "defective": found}), "--baseline-rows", 60)["incidents"] == []


def test_a_flag_that_is_given_as_a_count_is_watched(diagnose, saved):
    scrap = np.random.default_rng(0).binomial(1, np.repeat([0.02, 0.5], [400, 100]))
    answer = diagnose(saved({"x": noise(500), "s": scrap}), "--counts", "s", "--baseline-rows", 300)
    (finding,) = (each["variables"][0] for each in real(answer))
    assert (finding["name"], finding["pattern"], finding["end_row"]) == ("s", "shift", None)
    assert finding["rate"] == pytest.approx(scrap[finding["onset_row"] - 1 :].mean(), abs=0.01)
    assert finding["onset_row"] == pytest.approx(401, abs=5)


def test_a_later_file_with_the_newest_row_first(run, diagnose, saved, tmp_path):
    run("fit", saved({"x": noise(100)}), "--out", model := tmp_path / "model")
    times, x = pd.date_range("2026-01-01", periods=40, freq="min"), noise(40, 1) + np.repeat([0, 10], 20)
    later = saved({"time": times[::-1], "x": x[::-1]})
    status, _, error = run("diagnose", later, "--model", model)
    assert (status, "--order time" in error) == (2, True)
    assert gist(diagnose(later, "--model", model, "--order", "time")) == [(None, "shift", 21, None, "x")]


def test_a_later_file_with_another_decimal_mark(run, saved, tmp_path):
    def table(seed):
        return {"no": np.arange(60), "x": (7.9 + noise(60, seed) / 50).round(3)}

    first = saved(table(0), sep=";", decimal=",", float_format="%.3f")
    run("fit", first, "--decimal", ",", "--out", model := tmp_path / "model")
    assert run("diagnose", saved(table(1), float_format="%.3f"), "--model", model)[1].startswith("In control")
    status, _, error = run("diagnose", saved(table(1), sep=";", float_format="%.3f"), "--model", model)
    assert (status, "--decimal" in error) == (2, True)


def test_an_xbar_worksheet_is_subgroups(diagnose, saved):
    sheet = pd.DataFrame(noise((40, 5)).round(3), columns=[f"x{n}" for n in range(1, 6)])
    sheet = sheet.assign(Mean=sheet.mean(axis=1), Range=np.ptp(sheet, axis=1))
    sheet.insert(0, "Date", pd.date_range("2026-01-01", periods=40))
    answer = diagnose(saved(sheet), "--baseline-rows", 25)
    assert answer["variables"] == ["x"]
    assert any("subgroup of 5" in note for note in answer["notes"])


@pytest.mark.parametrize("note", ["ok", '"x; y"'])
def test_a_column_of_remarks_does_not_hide_the_header(diagnose, saved, note):
    lines = "".join(f"{n + 1},{2 + value / 10:.2f},{note}\n" for n, value in enumerate([0, *noise(39)]))
    answer = diagnose(saved(f"sample,width,note\n{lines}"), "--baseline-rows", 25)
    assert (answer["rows"], answer["variables"]) == (40, ["width"])


def test_an_impossible_date_in_a_workbook_gets_a_message(run, tmp_path):
    book = openpyxl.Workbook()
    for row in (["date", "x"], [45000, 1.0], [-1e20, 2.0]):
        book.active.append(row)
    book.active["A3"].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "book.xlsx")
    status, _, error = run("diagnose", tmp_path / "book.xlsx", "--baseline-rows", 1)
    assert (status, "formatted as a date" in error) == (2, True)


def test_a_given_mean_leaves_the_baselines_rows_counted(run, saved):
    path = saved({"x": noise(30)})
    _, out, _ = run("chart", "individuals", path, "--mean", 10, "--baseline-rows", 10, "--json")
    assert any("estimates from 10 rows" in note for note in json.loads(out)["notes"])
