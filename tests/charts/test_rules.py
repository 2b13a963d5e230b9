import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.charts.charting import chart
from assignable.charts.kinds.means import Individuals
from assignable.charts.rules import Rule, RuledChart, chosen_rules
from assignable.errors import InputError
from assignable.process.model import Process


@pytest.mark.parametrize(
    ("rule", "values", "rows"),
    [
        ("two_of_three", [-2.1, -2.1, 0, -2.1, 0, 0, -2.1], [2, 4]),
        ("four_of_five", [1.1, 1.1, -1.1, 1.1, 1.1, 0], [5]),
        ("same_side", [0.1] * 7 + [0] + [0.1] * 9, [16, 17]),
        ("same_side", [0.1] * 4 + [np.nan] + [0.1] * 4, [9]),
        ("trend", [0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.1], [6]),
        ("alternating", [0.1, 0.2] * 7 + [0.3], [14]),
        ("alternating", [0.1] * 20, []),
        ("stratification", [1.1] + [0.9, -0.9] * 8, [16, 17]),
        ("mixture", [1.1, -1.1] * 4 + [0.9], [8]),
    ],
)
def test_each_rule_fires_where_its_sequence_is_complete(rule, values, rows):
    assert chart("individuals", np.array(values), mean=0, sigma=1, rules=rule).rules.get(rule, []) == rows


def test_sets_and_lengths_combine():
    assert Rule("same_side", 9) in chosen_rules("Nelson")
    assert chosen_rules(["western-electric", "same_side = 7"])[2:] == (Rule("same_side", 7),)


@pytest.mark.parametrize("choice", ["zigzag", "trend=2", "trend=six", "nelson=7", {"trend": 101}, 7])
def test_a_bad_rule_is_refused(choice):
    with pytest.raises(InputError):
        chosen_rules(choice)


@given(seed=st.integers(0, 1000), cut=st.integers(1, 99))
def test_as_a_monitor_rules_fire_on_the_charts_rows_wherever_the_stream_is_cut(seed, cut):
    streams = np.random.default_rng(seed).normal(0.5, 1, (1, 100, 1, 1))
    monitor = RuledChart(Individuals(Process.given(0, 1)), chosen_rules("all"))
    head, state = monitor.score(streams[:, :cut])
    alarms = np.flatnonzero(np.hstack([head, monitor.score(streams[:, cut:], state)[0]]) > 3) + 1
    assert set(alarms) == {
        event["row"] for event in chart("individuals", streams[0], mean=0, sigma=1, rules="all").events
    }
