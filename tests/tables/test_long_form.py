import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assignable
from assignable.tables.read import read_like, read_table

START = pd.Timestamp("2026-03-01 08:00")


def wide(rows=40, tags=("oven", "line"), seed=0):
    values = np.random.default_rng(seed).standard_normal((rows, len(tags))).round(3) + 10
    return pd.DataFrame(values, columns=tags).assign(time=pd.date_range(START, periods=rows, freq="min"))


def long(table):
    return table.melt("time", var_name="tag")


def series(tag, seconds, values):
    return pd.DataFrame({"time": START + pd.to_timedelta(seconds, "s"), "tag": tag, "value": values})


@given(st.integers(8, 60), st.integers(2, 6), st.sampled_from(["tag", "time", "value"]), st.integers(0, 99))
def test_lines_in_any_order_give_the_wide_table(read, rows, tags, order, seed):
    table = wide(rows, [f"tag {letter}" for letter in "abcdef"[:tags]], seed)
    found = read(long(table).sort_values(order).to_csv(index=False))
    assert np.array_equal(found.values[:, 0], table[list(found.names)])
    assert len(found.names) == tags
    assert found.times == read(table.to_csv(index=False)).times


def test_a_long_file_and_its_wide_copy_give_the_same_incidents():
    table = wide(400, ("a", "b", "c"))
    table.loc[250:290, "b"] += 3
    table.loc[330:, "c"] += np.arange(70) / 10
    ours, theirs = (
        assignable.fit(each, baseline_rows=200).diagnose(each, 200) for each in (long(table), table)
    )
    assert ours.incidents == theirs.incidents
    assert {each.variables[0].name for each in ours.leading} == {"b", "c"}


@pytest.mark.parametrize("lag", [0.4, 20, 30, 45])
def test_tags_that_are_logged_at_other_moments_share_rows(lag):
    seconds, values = 60.0 * np.arange(30), np.arange(30) + 0.5
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, 30)
    found = read_table(
        pd.concat([series("a", seconds, values**2), series("b", seconds + lag + jitter, -values)])
    )
    assert len(found) <= 31
    assert [column[np.isfinite(column)].tolist() for column in found.values[:, 0].T] == [
        [*values**2],
        [*-values],
    ]
    assert any("not logged together" in note for note in found.notes)


def test_readings_are_paired_alike_wherever_a_file_is_cut():
    seconds, values = 60 * np.arange(30), np.arange(30) + 0.5
    lines = pd.concat([series(tag, seconds + 20 * n, values**2) for n, tag in enumerate("abc")])
    whole = read_table(lines := lines.sort_values("time"))
    for cut in (1, 2):
        assert np.array_equal(read_like(lines[cut:], whole.layout).values[-20:-1], whole.values[-20:-1])


def test_a_slow_tag_is_blank_between_its_readings_and_still_watched():
    rng = np.random.default_rng(0)
    slow = rng.standard_normal(150) + np.repeat([0, 6], [130, 20])
    fast = series("fast", 6 * np.arange(1500), rng.standard_normal(1500))
    lines = pd.concat([fast, series("slow", 60 * np.arange(150) + 1, slow)])
    result = assignable.fit(lines, baseline_rows=1000).diagnose(lines, 1000)
    assert np.isfinite(result.table.values[:, 0]).sum(axis=0).tolist() == [1500, 150]
    (finding,) = (each.variables[0] for each in result.leading)
    assert (finding.name, finding.pattern, finding.end_row) == ("slow", "shift", None)
    assert 1291 < finding.onset_row <= 1301


def test_status_lines_and_lone_tags_are_no_measurements(read):
    lines = long(table := wide()).assign(quality="Good").astype({"value": object})
    lines.loc[3, "value"], lines.loc[45, ["value", "quality"]] = "I/O Timeout", [0, "Bad"]
    extra = pd.DataFrame({"time": START, "tag": ["$RT_OFF$", "$RT_OFF$", "restart"], "value": 1})
    found = read(pd.concat([lines, extra]).to_csv(index=False))
    table.loc[3, "oven"] = table.loc[5, "line"] = np.nan
    assert np.array_equal(found.values[:, 0], table[["oven", "line"]], equal_nan=True)
    assert any("2 status lines" in note for note in found.notes)
    assert any("$RT_OFF$, restart" in note for note in found.notes)


def test_lines_are_matched_by_part_where_each_has_its_own_time():
    table = wide().drop(columns="time").assign(serial=[f"P{n}" for n in range(40)])
    lines = table.melt("serial", var_name="feature").assign(time=pd.date_range(START, periods=80, freq="min"))
    assert np.array_equal(read_table(lines).values[:, 0], table[["oven", "line"]])


def test_machines_that_log_the_same_tags_are_groups():
    lines = pd.concat([long(wide(seed=n)).assign(machine=f"M{n}") for n in (1, 2)])
    found = read_table(lines)
    assert np.array_equal(found.of_group("m2").values[:, 0], wide(seed=2)[["oven", "line"]])


def test_a_later_table_may_be_long_or_wide_and_lack_a_tag():
    for layout in (read_table(long(wide())).layout, read_table(wide()).layout):
        for later in (wide(seed=1), long(wide(seed=1))):
            assert np.array_equal(read_like(later, layout).values[:, 0], wide(seed=1)[["oven", "line"]])
    one = read_like(
        [{"time": "2026-03-02 08:00", "tag": "LINE", "value": 9.5}], read_table(long(wide())).layout
    )
    assert np.array_equal(one.values.ravel(), [np.nan, 9.5], equal_nan=True)


def test_the_form_can_be_given_or_ruled_out():
    lines = long(wide()).rename(columns={"tag": "k", "value": "y"})
    assert read_table(lines, long="k,y").names == ("oven", "line")
    assert read_table(long(wide()).sort_values("time"), long="none").names == ("value",)
    with pytest.raises(assignable.InputError, match="no column 'z'"):
        read_table(lines, long="k,z")
