import numpy as np
import pytest
from scipy.stats import norm

from assignable import InputError, Process
from assignable.faults.scenario import Disturbance, Scenario
from assignable.monitors.calibration import calibrate
from assignable.monitors.run_length import first_alarms, run_lengths

STANDARD = Process.given(0, 1)


class Shewhart:
    def score(self, streams, state=None):
        return np.abs(streams[:, :, 0, 0]), {}


def test_a_run_without_an_alarm_adds_rows_but_no_alarm():
    lengths = first_alarms(np.array([[0, 5, 0, 5], [0, 0, 0, 0]]), 1)
    assert (lengths.lengths.tolist(), lengths.mean) == ([2, 4], 6)


@pytest.mark.parametrize(("horizon", "warm_up"), [(2000, 0), (30, 0), (2000, 40)])
def test_run_lengths_match_the_geometric_formula(horizon, warm_up):
    scenario = Scenario(STANDARD, (Disturbance("shift", [1], warm_up + 1),))
    found = run_lengths(Shewhart(), 3, scenario, 4000, horizon, warm_up=warm_up)
    assert found.mean == pytest.approx(1 / (norm.sf(2) + norm.sf(4)), abs=3 * found.standard_error)
    assert found.standard_error < 1.2


@pytest.mark.parametrize("arl0", [50, 370])
def test_the_calibrated_limit_is_the_exact_one(arl0):
    calibration = calibrate(Shewhart(), Scenario(STANDARD), arl0)
    assert calibration.limit == pytest.approx(norm.isf(0.5 / arl0), abs=0.025)
    assert calibration.measured == pytest.approx(arl0, rel=0.12)


@pytest.mark.parametrize("arl0", [0, -5, 1e9, float("nan"), "370"])
def test_an_impossible_arl0_is_refused(arl0):
    with pytest.raises(InputError, match="arl0"):
        calibrate(Shewhart(), Scenario(STANDARD), arl0)


def test_a_failed_confirmation_moves_the_limit():
    class Worsening:
        """Its scores are higher in all runs after the first batch, as if that had been a lucky one."""

        batches = 0

        def score(self, streams, state=None):
            self.batches += state is None
            return np.abs(streams[:, :, 0, 0]) + (self.batches > 1), {}

    found = calibrate(Worsening(), Scenario(Process.given(0, 1)), 100, runs=1000)
    # Two tails of 0.5% each begin at 2.576.
    assert found.limit == pytest.approx(3.576, abs=0.05)
    assert found.measured + found.standard_error >= 100
