import json

import numpy as np
import pytest

import assignable
from benchmarks.trust.counts import counts, measure

BINOMIAL = "binomial, 4% of 100 to 1,000"


@pytest.fixture(scope="module")
def model():
    return assignable.fit(counts(BINOMIAL, 200, np.random.default_rng(0)))


@pytest.mark.parametrize("kind", [BINOMIAL, "beta-binomial, 4% of 100 to 1,000", "Poisson, 0.1 a row"])
def test_false_alarms_hold_their_rate(kind):
    assert measure(kind, 300, baselines=3)[:, 0].mean() < 1.25


def test_a_shift_is_told_in_rates(model):
    later = counts(BINOMIAL, 40, np.random.default_rng(1), factor=2)
    result = model.diagnose(later)
    (finding,) = result.leading[0].variables
    assert finding.rate == pytest.approx(later["defective"].sum() / later["inspected"].sum(), rel=0.02)
    assert finding.baseline_rate == pytest.approx(0.04, rel=0.05)
    assert f"went up from {finding.baseline_rate * 100:.3g}% to {finding.rate * 100:.3g}%" in repr(result)


def test_the_same_share_signals_only_in_a_large_sample(model):
    small, large = (model.diagnose([{"inspected": n, "defective": n // 10}]) for n in (20, 2000))
    assert (small.alarm[0], large.alarm[0]) == (False, True)


def test_a_day_without_inspection_is_a_blank(model):
    assert model.diagnose({"inspected": [500, 0, 500], "defective": [20, 0, 21]}).incidents == []


def test_a_saved_model_streams_as_the_batch(model, tmp_path):
    rng = np.random.default_rng(2)
    parts = [counts(BINOMIAL, 30, rng, factor) for factor in (1, 2, 2)]
    model.save(tmp_path / "model")
    state = None
    for part in parts:
        result = (stream := assignable.load(tmp_path / "model").stream(state)).update(part)
        state = json.loads(json.dumps(stream.state()))
    whole = model.diagnose({key: np.concatenate([part[key] for part in parts]) for key in parts[0]})
    assert result.leading == whole.leading != []
