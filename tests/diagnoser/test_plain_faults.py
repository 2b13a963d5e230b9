"""What anyone would see in a plot. `make trust` runs a hundred other seeds of each kind."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assignable
from assignable.faults.patterns import CONDITIONS, PATTERNS
from assignable.faults.scenario import Disturbance, Scenario, simulate
from benchmarks.trust import plain_faults, plants


@pytest.mark.parametrize("kind", plain_faults.KINDS)
def test_each_kind_is_right(kind):
    # Each is right in 95% of seeds or more, so two misses in five would be a fault.
    right = sum(plain_faults.trial(kind, seed) for seed in range(500, 504))
    assert right == 4 or (right == 3 and plain_faults.trial(kind, 504))


def test_a_random_walk_does_not_dull_the_other_variables():
    alone, beside = np.mean(
        [plain_faults.delays_beside_a_random_walk(seed) for seed in range(500, 503)], axis=0
    )
    assert beside < 1.25 * alone


@cache
def known_and_fitted(variables, correlation, phi, subgroup):
    covariance = correlation + (1 - correlation) * np.eye(variables)
    process = assignable.Process.given(np.full(variables, 50), covariance, subgroup=subgroup, phi=phi)
    baseline = simulate(Scenario(process), 1, 400, seed=1).reshape(-1, variables)
    return assignable.Diagnoser.for_process(process), assignable.fit(baseline, subgroup=subgroup)


@settings(max_examples=200)
@given(
    process=st.sampled_from(
        [
            (1, 0, 0, 1),
            (1, 0, 0.99, 1),
            (2, 0.95, 0.9, 1),
            (3, 0.5, -0.7, 1),
            (4, 0.3, 0.5, 4),
            (8, 0.8, 0, 1),
        ]
    ),
    fitted=st.booleans(),
    pattern=st.sampled_from([name for name in PATTERNS | CONDITIONS if name != "spike"]),
    size=st.sampled_from([10, 14, 50, 1e3, 1e6]),
    sign=st.sampled_from([-1, 1]),
    onset=st.integers(1, 200),
    rows=st.integers(30, 1500),
    period=st.floats(3, 60),
    everywhere=st.booleans(),
    seed=st.integers(0, 999),
)
def test_a_lasting_departure_of_ten_sigma_is_a_major_incident_at_the_last_row(
    process, fitted, pattern, size, sign, onset, rows, period, everywhere, seed
):
    known, estimated = known_and_fitted(*process)
    # A shape that grows has reached the size by the last row.
    reached = np.abs((PATTERNS | CONDITIONS)[pattern].shape(np.array([rows]), np.array([np.pi / 2]))).item()
    sizes = sign * size / reached * (np.arange(process[0]) < (process[0] if everywhere else 1))
    fault = Disturbance(pattern, sizes, onset, period=period, other=-(seed % 2))
    values = simulate(Scenario(known.process, (fault,)), 1, onset + rows - 1, seed).reshape(-1, process[0])
    live = (estimated if fitted else known).stream()
    lasting = [each for each in live.update(values).incidents if each.end_row is None]
    assert "major" in [each.severity for each in lasting]


def test_a_meter_that_stops():
    total = np.round(5000 + np.cumsum(10 + 0.3 * np.random.default_rng(0).standard_normal(100)), 1)
    total[60:] = total[59]
    text = "energy_kwh\n" + "\n".join(map(str, total))
    (incident,) = plants.after_baseline(pd.read_csv(io.StringIO(text)), 50).leading
    assert (incident.pattern, incident.onset_row, incident.end_row) == ("frozen", 61, None)


@pytest.mark.parametrize("file", ["other_13", "valve2_2", "other_5"])
def test_on_a_real_plant_sizes_lie_within_the_data(shared_data, file):
    table = pd.read_csv(shared_data / "skab" / f"{file}.csv").drop(columns=["anomaly", "changepoint"])
    result = plants.after_baseline(table, 400)
    findings = [finding for each in result.leading for finding in each.variables if finding.view == "level"]
    assert findings
    for finding in findings:
        assert finding.size_in_units <= np.ptp(table[finding.name])


def test_a_step_that_upsets_a_whole_plant_is_dated_and_led_by_the_variable_that_stepped(shared_data):
    folder = shared_data / "tennessee_eastman"
    incident = assignable.fit(folder / "d00.csv").diagnose(folder / "d07_te.csv").leading[0]
    assert (incident.onset_row, incident.variables[0].name, incident.variables[0].onset_row) == (
        161,
        "XMV_4",
        161,
    )
    assert sum(finding.end_row is not None for finding in incident.variables) > len(incident.variables) / 2
