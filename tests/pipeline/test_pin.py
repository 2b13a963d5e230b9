import numpy as np

from assignable.faults.scenario import Scenario, simulate
from assignable.pipeline.stages.pin import alike
from assignable.process.estimation import estimate
from assignable.process.model import Process


def estimated(rows, seed, correlation=0.5, phi=0.0, mean=0):
    process = Process.given([mean] * 3, correlation + (1 - correlation) * np.eye(3), phi=phi)
    return estimate(simulate(Scenario(process), 1, rows, seed)[0], process.names)


def test_classifiers_are_kept_for_more_rows_and_another_level_but_not_for_other_correlations():
    assert all(alike(estimated(24, seed), estimated(600, seed + 50, mean=3)) for seed in range(10))
    assert not alike(estimated(300, 0), estimated(600, 1, correlation=0.0))
    assert not alike(estimated(300, 0, phi=0.4), estimated(600, 1, phi=0.8))
    assert not alike(estimated(300, 0), estimated(600, 1, phi=0.5))
