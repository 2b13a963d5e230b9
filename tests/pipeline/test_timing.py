import pytest

from assignable.pipeline.timing import StageTime, overhead_share


def test_time_without_a_stage_is_overhead():
    assert overhead_share([StageTime("a", 2, 6, work=3)], wall=10) == pytest.approx(0.7)


def test_one_stages_work_does_not_hide_anothers_start_up():
    stages = [StageTime("training", 0, 10, work=10), StageTime("importing", 0, 4, work=0)]
    assert overhead_share(stages, wall=10) == pytest.approx(0.2)
