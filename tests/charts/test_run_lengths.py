"""Simulated run lengths against those of R's spc, and limits against the rates that they promise."""

import json

import numpy as np
import pytest

from assignable.charts.charting import chart
from assignable.charts.kinds.cusum import Cusum
from assignable.charts.kinds.ewma import Ewma
from assignable.charts.kinds.mcusum import Mcusum
from assignable.charts.kinds.means import Individuals
from assignable.charts.kinds.mewma import Mewma
from assignable.charts.radial import RadialChain, radius_for
from assignable.charts.rules import RuledChart, chosen_rules
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.run_length import run_lengths
from assignable.process.model import Process

ONE = Process.given(0, 1)


# From spc 0.6.7 (xewma.arl, xcusum.arl, mewma.arl, mewma.crit, xshewhart.ar1.arl): two-sided, zero state.
SPC = {
    "shift_sigma": [0, 0.6, 1.2, 2.5],
    "ewma": [{
        "lambda": 0.15, "L": 2.7,
        "arl": [282.115963, 20.6407359, 6.9392298, 2.872188],
        "arl_exact_limits": [274.560153, 18.8882047, 5.57908428, 1.81908513],
    }],
    "cusum": [{"k": 0.4, "h": 5.2, "arl": [243.850597, 20.3202621, 7.24118129, 3.0805901]}],
    "mewma": {"lambda": 0.15, "h": 9, "arl": [178.166999, 21.8075666, 7.4556077, 3.08632387]},
    "mewma_h": [
        {"p": 3, "lambda": 0.15, "h_arl200": 11.4609809, "h_arl370": 12.9625818},
        {"p": 7, "lambda": 0.15, "h_arl200": 18.7380069, "h_arl370": 20.5496502},
    ],
    "shewhart_ar1_arl0": [{"phi": 0.3, "arl": 376.382609}, {"phi": 0.7, "arl": 462.792013}],
}  # fmt: skip


@pytest.fixture(scope="module", params=["written here", "public tables"])
def spc(request):
    if request.param == "written here":
        return SPC
    return json.loads((request.getfixturevalue("shared_data") / "arl" / "reference.json").read_text())


def assert_arl(expected, monitor, limit, process=ONE, shift=0.0, runs=1500):
    size = np.eye(len(process.names))[0] * shift
    found = run_lengths(monitor, limit, Scenario(process, (Disturbance("shift", size),)), runs, horizon=3000)
    assert abs(found.mean - expected) <= 3 * found.standard_error
    assert found.standard_error < 0.05 * expected


@pytest.mark.parametrize(("steady", "key"), [(True, "arl"), (False, "arl_exact_limits")])
def test_ewma(spc, steady, key):
    for design in spc["ewma"]:
        for shift, expected in zip(spc["shift_sigma"], design[key], strict=True):
            assert_arl(expected, Ewma(ONE, design["lambda"], steady), design["L"], shift=shift)


def test_cusum(spc):
    for design in spc["cusum"]:
        for shift, expected in zip(spc["shift_sigma"], design["arl"], strict=True):
            assert_arl(expected, Cusum(ONE, design["k"]), design["h"], shift=shift)


def test_mewma(spc):
    design, process = spc["mewma"], Process.given([5, -2], [[4, 1.2], [1.2, 1]])
    for distance, expected in zip(spc["shift_sigma"], design["arl"], strict=True):
        assert_arl(expected, Mewma(process, design["lambda"]), design["h"], process, distance * 0.8)


def test_mewma_limits(spc):
    for design in spc["mewma_h"]:
        p = design["p"]
        for arl0 in (200, 370):
            result = chart("mewma", np.zeros((1, p)), mean=0, sigma=1, smoothing=design["lambda"], arl0=arl0)
            assert result.upper == pytest.approx(design[f"h_arl{arl0}"], rel=1e-5)


def test_shewhart_on_autocorrelated_data(spc):
    for design in spc["shewhart_ar1_arl0"]:
        process = Process.given(0, 1, phi=design["phi"])
        assert_arl(design["arl"], Individuals(process), 3, process)


@pytest.mark.parametrize(
    ("rules", "published"),
    [("two_of_three", 225.44), ("four_of_five", 166.05), ("same_side", 152.73), ("western_electric", 91.75)],
)
def test_shewhart_with_run_rules(rules, published):
    assert_arl(published, RuledChart(Individuals(ONE), chosen_rules(rules)), 3)


def test_mc1_has_the_run_lengths_of_pignatiello_and_runger():
    process = Process.given([0, 0], np.eye(2))
    assert_arl(203, Mcusum(process, method="mc1"), 4.75, process)
    assert_arl(9.28, Mcusum(process, method="mc1"), 4.75, process, shift=1)


@pytest.mark.parametrize(("variables", "published"), [(2, 5.50), (5, 9.46), (10, 14.9)])
def test_crosier_limits_for_200_rows(variables, published):
    assert radius_for(RadialChain(variables, allowance=0.5), 200) == pytest.approx(published, rel=0.01)


@pytest.mark.parametrize(
    ("kind", "variables", "subgroup", "settings"),
    [
        ("individuals", 1, 1, {}),
        ("individuals", 1, 1, {"rules": "two_of_three"}),
        ("mr", 1, 1, {}),
        ("ewma", 1, 3, {}),
        ("cusum", 1, 1, {"allowance": 0.25}),
        ("t2", 3, 2, {}),
        ("mewma", 40, 1, {}),
        ("mewma", 2, 1, {"steady": False}),
        ("mcusum", 30, 1, {}),
        ("mcusum", 3, 2, {"method": "mc1"}),
    ],
)
def test_a_wanted_arl0_is_what_the_limit_gives(kind, variables, subgroup, settings):
    process = Process.given(np.full(variables, 7), 2 * np.eye(variables) + 2, subgroup=subgroup)
    data = simulate(Scenario(process), 1, 5)[0]
    result = chart(kind, data, mean=process.mean, covariance=process.covariance, arl0=100, **settings)
    limit = np.ravel((result.limits.upper - result.trace.center) / result.trace.unit)[-1]
    monitor = RuledChart(result.chart, result.design.rules) if result.design.rules else result.chart
    assert_arl(100, monitor, limit, process, runs=800)


@pytest.mark.parametrize(("kind", "variables"), [("xbar", 1), ("r", 1), ("s", 1), ("gv", 3)])
def test_probability_limits_have_equal_tails_and_three_sigma_limits_their_stated_rate(kind, variables):
    process = Process.given(np.zeros(variables), np.eye(variables) + 1, subgroup=5)
    data, known = simulate(Scenario(process), 1, 100_000)[0], {"mean": 0, "covariance": process.covariance}
    result = chart(kind, data, alpha=0.02, **known)
    for tail in (result.statistic < result.lower, result.statistic > result.upper):
        assert tail.sum() == pytest.approx(1000, abs=3 * 1000**0.5)
    usual = chart(kind, data, rules="none", **known)
    expected = len(data) / usual.arl0
    assert len(usual.signals) == pytest.approx(expected, abs=3 * expected**0.5)
