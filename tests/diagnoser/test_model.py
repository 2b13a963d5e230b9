import json

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable import InputError
from assignable.classifiers.registry import make_classifier
from assignable.faults.patterns import PATTERNS, Pattern
from assignable.faults.scenario import Disturbance
from assignable.simulation.dataset import Family, draw_dataset
from benchmarks.trust import false_alarms, windows

B = [10, 11, 9, 10, 12, 8, 10, 11, 9, 10]


def summary(incident):
    return [(finding.name, finding.pattern, finding.direction) for finding in incident.variables]


@pytest.mark.parametrize(
    ("file", "quiet_until", "alarm_by", "pattern", "direction"),
    [("tool_wear", 41, 44, "trend", "down"), ("loading_error", 39, 42, "shift", "up")],
)
def test_the_roller_head(examples, file, quiet_until, alarm_by, pattern, direction):
    table = pd.read_csv(examples / f"{file}.csv")
    diagnoser = assignable.fit(table[:24])
    for length in (alarm_by, 50):
        (incident,) = diagnoser.diagnose(table[:length], baseline_rows=24).incidents
        assert quiet_until <= incident.alarm_row <= alarm_by
        assert {(v.name, v.direction) for v in incident.variables} == {("ID1", direction), ("ID2", direction)}
    assert incident.pattern == pattern


@pytest.mark.parametrize(
    ("pattern", "size"),
    [
        ("shift", -2),
        ("shift", 400),
        ("trend", 0.2),
        ("cycle", 2.5),
        ("systematic", 2),
        ("variance", 3),
        ("mixture", 4),
    ],
)
def test_one_fault_is_one_incident_rightly_described(fitted, rows, pattern, size):
    (incident,) = fitted.diagnose(rows(Disturbance(pattern, [0, size, 0], 41, period=11), seed=1)).incidents
    (finding,) = incident.variables
    assert (incident.pattern, finding.name, incident.end_row) == (pattern, "b", None)
    assert finding.direction == ("up" if size > 0 else "down")
    assert incident.onset_row == pytest.approx(41, abs=4)
    assert (finding.size, finding.size_in_units) == pytest.approx((abs(size), 2 * abs(size)), rel=0.2)
    assert incident.confidence > 0.9


def test_the_fitted_curve_follows_a_cycle(fitted, rows):
    (incident,) = fitted.diagnose(rows(Disturbance("cycle", [0, -3, 0], 41, period=13))).incidents
    truth = -6 * np.sin(2 * np.pi * np.arange(3, 41) / 13)
    assert incident.variables[0].curve(np.arange(43, 81)) == pytest.approx(truth, abs=1.5)


def test_variables_may_show_different_patterns(fitted, rows):
    data = rows(Disturbance("shift", [3, 0, 0], 41), Disturbance("cycle", [0, 0, 2], 41))
    (incident,) = fitted.diagnose(data).incidents
    assert [(v.name, v.pattern) for v in incident.variables] == [("a", "shift"), ("c", "cycle")]


def test_correlated_variables_that_move_together_are_all_named(fitted, rows):
    (incident,) = fitted.diagnose(rows(Disturbance("shift", [-1.5, -1.5, -1.5], 41))).incidents
    assert sorted(summary(incident)) == [(name, "shift", "down") for name in "abc"]


def test_a_fault_of_no_known_shape_is_unknown(fitted, rows):
    data = rows()
    data.loc[40:, "a"] += 8 * np.sin(np.arange(80) ** 2 / 150) + 4
    assert summary(fitted.diagnose(data).incidents[0])[0][:2] == ("a", "unknown")


@pytest.mark.parametrize("size", [3, 300])
def test_an_incident_ends_when_the_process_recovers(fitted, rows, size):
    data = rows(Disturbance("shift", [size, 0, 0], 21, end=50), Disturbance("spike", [0, 0, -8], 100))
    result = fitted.diagnose(data.assign(time=pd.date_range("2026-01-01", periods=120)))
    shift, spike = sorted(result.leading, key=lambda incident: incident.alarm_row)
    assert (shift.pattern, shift.onset_row, shift.end_row) == ("shift", 21, pytest.approx(50, abs=1))
    assert (spike.onset_row, spike.end_row, summary(spike)) == (100, 100, [("c", "spike", "down")])
    assert not result.alarm[70:95].any()


def test_the_alarm_clears_soon_after_a_burst_of_noise(fitted, rows):
    burst = Disturbance("variance", [0, 4, 0], 21, end=70)
    results = [fitted.diagnose(rows(burst, length=200, seed=seed)) for seed in range(15)]
    assert np.median([result.incidents[0].end_row for result in results]) == pytest.approx(70, abs=1)
    assert np.median([result.alarm[70:].argmin() for result in results]) < 28


def test_a_lasting_shift_stays_in_alarm(fitted, rows):
    result = fitted.diagnose(rows(Disturbance("shift", [1.5, 0, 0], 21), length=3000))
    assert len(result.leading) == 1
    assert result.alarm[40:].all()


@pytest.mark.parametrize("slope", [0.003, -0.01])
def test_a_slow_drift_is_named_a_trend_once_it_shows(fitted, rows, slope):
    incident = fitted.diagnose(rows(Disturbance("trend", [slope, 0, 0], 21), length=1500)).incidents[-1]
    assert (incident.pattern, incident.variables[0].size) == ("trend", pytest.approx(abs(slope), rel=0.15))


def test_a_change_that_settles_is_a_shift(fitted, rows):
    data = rows(length=400)
    data["a"] += np.clip(np.arange(400) - 20, 0, 40) * 0.2
    (incident,) = fitted.diagnose(data).incidents
    mean = data["a"][incident.onset_row - 1 :].mean() - fitted.process.mean[0]
    assert (incident.pattern, incident.variables[0].size_in_units) == ("shift", pytest.approx(mean, rel=0.02))


def test_a_variable_that_moves_during_an_incident_has_one_of_its_own(fitted, rows):
    data = rows(Disturbance("shift", [3, 0, 0], 21), Disturbance("shift", [0, 0, -4], 301), length=400)
    first, second = fitted.diagnose(data).incidents
    assert (summary(first), summary(second)) == ([("a", "shift", "up")], [("c", "shift", "down")])
    assert (first.end_row, second.end_row, second.onset_row) == (None, None, pytest.approx(301, abs=1))


def test_a_variable_that_has_returned_is_said_to_have(fitted, rows):
    result = fitted.diagnose(
        rows(Disturbance("shift", [6, 0, 0], 21), Disturbance("shift", [0, -5, 0], 21, end=60))
    )
    (incident,) = result.incidents
    assert [(v.name, v.end_row) for v in incident.variables] == [("a", None), ("b", 60)]
    assert "until row 60" in repr(result)


def test_a_spike_during_a_shift_in_the_same_variable_is_told(fitted, rows):
    data = rows(Disturbance("shift", [3, 0, 0], 21), Disturbance("spike", [15, 0, 0], 80))
    shift, spike = fitted.diagnose(data).incidents
    assert (shift.end_row, spike.pattern, spike.onset_row, spike.end_row) == (None, "spike", 80, 80)
    assert spike.variables[0].size == pytest.approx(15, abs=3)


def test_a_broken_relation_is_major_though_every_level_is_usual():
    rng = np.random.default_rng(0)
    load = rng.standard_normal(700)
    table = pd.DataFrame({name: load + 0.05 * rng.standard_normal(700) for name in "abc"})
    table.loc[600:, "b"] += 0.5
    (incident,) = assignable.fit(table[:500], arl0=5000).diagnose(table, baseline_rows=500).leading
    (finding,) = incident.variables
    assert (incident.severity, incident.onset_row, finding.name, finding.view) == (
        "major",
        601,
        "b",
        "relation",
    )
    assert finding.size_in_units == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize(("size", "severity"), [(1, "minor"), (3, "major")])
def test_severity_goes_by_size(fitted, rows, size, severity):
    result = fitted.diagnose(rows(Disturbance("shift", [size, 0, 0], 21)))
    assert [incident.severity for incident in result.incidents] == [severity]
    assert not result.in_control


def test_weak_alarms_are_listed_but_not_in_the_verdict(fitted, rows):
    result = fitted.diagnose(rows(length=20_000))
    assert {incident.severity for incident in result.incidents} == {"weak"}
    assert result.in_control and result.to_dict()["leading"] == []
    assert repr(result).startswith("In control") and "\n" not in repr(result)


def test_a_new_pattern_needs_only_its_entry(rows, monkeypatch):
    fading = Pattern("shape", lambda s, angle: np.exp(-s / 10), (3, 6), ("average", "spike"))
    monkeypatch.setitem(PATTERNS, "fading", fading)
    result = assignable.fit(rows(length=200, seed=5), arl0=1000).diagnose(
        rows(Disturbance("fading", [8, 0, 0], 41))
    )
    assert [(i.pattern, i.onset_row) for i in result.incidents] == [("fading", 41)]
    assert "a shows a fading" in repr(result)


def test_the_json_and_the_scores_have_the_documented_form(fitted, rows):
    result = fitted.diagnose(rows(Disturbance("shift", [4, 0, 0], 1)), baseline_rows=30)
    answer = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (answer["rows"], answer["variables"], answer["arl0"], answer["in_control"]) == (
        120,
        list("abc"),
        1000,
        False,
    )
    assert answer["incidents"][0]["onset_row"] == 31
    assert list(result.scores.columns) == ["row", "score", "limit", "alarm"]
    assert result.scores["row"].tolist() == list(range(1, 121))
    assert result.scores["alarm"][:30].sum() == 0


def test_columns_are_matched_by_name(fitted, rows):
    data = rows(Disturbance("shift", [4, 0, 0], 41))
    assert (
        fitted.diagnose(data[["c", "a", "b"]].assign(extra=1.5)).incidents == fitted.diagnose(data).incidents
    )
    with pytest.raises(InputError, match="'b'"):
        fitted.diagnose(data[["a", "c"]])


@pytest.mark.parametrize("blank_from", [0, 30])
def test_a_variable_without_values_is_never_blamed(examples, blank_from):
    table = pd.read_csv(examples / "tool_wear.csv")
    diagnoser = assignable.fit(table[:24])
    table.loc[blank_from:, "ID2"] = np.nan
    trend, missing = sorted(diagnoser.diagnose(table).incidents, key=lambda each: each.pattern, reverse=True)
    assert (summary(trend), summary(missing)) == ([("ID1", "trend", "down")], [("ID2", "missing", None)])
    assert (trend.onset_row, missing.onset_row) == (pytest.approx(41, abs=3), blank_from + 1)


def test_blank_data_is_not_called_in_control(fitted, rows):
    assert (
        "b has no values in these rows, so it was not checked."
        in fitted.diagnose(rows().assign(b=np.nan)).notes
    )
    with pytest.raises(InputError, match="blank"):
        fitted.diagnose(np.full((5, 3), np.nan))


def test_a_short_baseline_with_a_blank_a_jump_and_a_new_level():
    def table(values):
        return pd.DataFrame({"time": pd.date_range("2026-03-01", periods=len(values)), "x": values})

    diagnoser = assignable.fit(table(B))
    blank = diagnoser.diagnose(table([*B, np.nan, 10]), baseline_rows=10)
    assert blank.in_control and len(blank.scores) == 12
    (jump,) = diagnoser.diagnose(table([*B, 30]), baseline_rows=10).incidents
    assert jump.alarm_time.startswith("2026-03-11")
    assert diagnoser.diagnose(table([*B, *[15, 15.2, 14.8, 15] * 5]), baseline_rows=10).alarm[12:].all()


@pytest.mark.parametrize("column", ["setpoint", "fahrenheit"])
def test_a_constant_or_a_copy_that_later_moves_is_an_incident(rows, column):
    def with_ties(table):
        return table.assign(setpoint=5.5, fahrenheit=1.8 * table["a"] + 32)

    diagnoser, data = assignable.fit(with_ties(rows(length=200, seed=5)), arl0=1000), with_ties(rows())
    quiet = diagnoser.diagnose(data)
    assert quiet.in_control and any(note.startswith(column) for note in quiet.notes)
    data.loc[60:, column] -= 0.5
    (incident,) = diagnoser.diagnose(data).incidents
    assert (incident.onset_row, summary(incident)) == (61, [(column, "shift", "down")])
    assert incident.variables[0].size_in_units == pytest.approx(0.5)


def test_a_long_baseline_gives_a_sound_limit(rows):
    diagnoser = assignable.fit(rows(length=100_000))
    assert diagnoser.calibration.measured == pytest.approx(385, rel=0.15)


def test_a_small_offset_in_a_restless_plant_does_not_pass_for_the_onset(rows):
    def restless(table):
        return table.assign(c=(table["c"] - 30).cumsum())

    diagnoser = assignable.fit(restless(rows(length=500, seed=3)))
    data = restless(rows(Disturbance("shift", [0, 0.6, 0]), Disturbance("shift", [4, 0, 0], 81)))
    incident = diagnoser.diagnose(data).leading[0]
    assert (incident.onset_row, incident.variables[0].name) == (81, "a")


def test_a_slowly_sampled_variable_is_watched_without_false_alarms(rows):
    def sparse(table):
        return table.assign(a=table["a"].where(table.index % 10 == 0))

    diagnoser = assignable.fit(sparse(rows(length=600, seed=1)))
    assert len(diagnoser.diagnose(sparse(rows(length=3700, seed=2))).incidents) <= 15
    assert (
        diagnoser.diagnose(sparse(rows(Disturbance("shift", [4, 0, 0], 41)))).incidents[-1].variables[0].name
        == "a"
    )


def test_more_spread_inside_unequal_subgroups_is_found():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(100), rng.integers(3, 7, 100))
    table = pd.DataFrame({"lot": group, "x": rng.normal(size=len(group)) * np.where(group >= 80, 2.5, 1)})
    result = assignable.fit(table[group < 60], arl0=1000, subgroup="lot").diagnose(table, baseline_rows=60)
    assert [(i.pattern, i.onset_row) for i in result.incidents] == [("variance", pytest.approx(81, abs=2))]


def test_a_sites_causes_replace_the_usual_ones(rows, tmp_path):
    file = tmp_path / "causes.csv"
    file.write_text(
        "Pattern;Variable;Direction;Cause\nshift;;;Any shift\nshift;A;down;Chuck\nshift;a;up;Jaw\n"
    )
    diagnoser = assignable.fit(rows(length=200, seed=5), arl0=1000, causes=file)
    shift, trend = (
        diagnoser.diagnose(rows(Disturbance(*fault, 41)))
        for fault in (("shift", [-3, 0, 0]), ("trend", [0.3, 0, 0]))
    )
    assert shift.incidents[0].likely_causes == ("Chuck", "Any shift")
    assert trend.incidents[0].likely_causes[0] == "Tool wear"


def test_a_trained_classifier_gives_the_users_own_class_names(fitted, rows):
    families = [
        Family("normal"),
        Family("shift", (3,), (4,), label="chuck"),
        Family("trend", (0.2,), (4,), label="wear"),
    ]
    data = draw_dataset(fitted.process, families, 300, 24)
    trained = fitted.with_classifier(
        make_classifier("random_forest", fitted.process, trees=30).fit(data, data)
    )
    (incident,) = trained.diagnose(rows(Disturbance("shift", [0, 3, 0], 41))).incidents
    assert (incident.pattern, summary(incident)) == ("chuck", [("b", "shift", "up")])


def test_classify_names_pattern_and_variable():
    pattern, variable = windows.accuracy(windows.SIGMA2, 2000)
    assert pattern >= 0.98 and variable >= 0.99


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((2, 32, 4)), "shape"),
        (np.full((1, 32, 3), np.inf), "infinite"),
        ([[[1]], [[1], [2]]], "one length"),
    ],
)
def test_classify_refuses_bad_windows(fitted, bad, cause):
    with pytest.raises(InputError, match=cause):
        fitted.classify(bad)


@pytest.mark.parametrize("kind", false_alarms.NOISES)
def test_false_alarms_are_near_the_asked_rate(kind):
    # Eight baselines leave an error of about 0.17; the benchmark takes forty.
    assert 0.35 < false_alarms.rates(kind, 500, 1, baselines=8).mean() < 1.35
