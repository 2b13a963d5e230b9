"""That the speed benchmark runs and reports truly. No time is judged here."""

import subprocess
import sys

import numpy as np
import pytest

from benchmarks.speed.__main__ import main
from benchmarks.speed.measure import peak_bytes, run_command
from benchmarks.speed.tables import Sheet, target_sheet


def test_a_missed_target_stands_out():
    sheet = Sheet("", ())
    sheet.ratio("slow", 0.003, 0.001, "at most", 2)
    sheet.ratio("fast", 0.003, 0.00025, "at least", 10)
    assert target_sheet(sheet.targets).markdown().splitlines()[-2:] == [
        "| slow | 3 | at most 2 | **no** | 3 ms / 1 ms |",
        "| fast | 12 | at least 10 | yes | 3 ms / 250 µs |",
    ]


def test_memory_is_that_of_the_work_alone():
    ballast = np.ones(40_000_000)
    assert peak_bytes(lambda: ballast[:1_000_000].copy()) == pytest.approx(8e6, rel=0.01)
    assert 1e8 < run_command([sys.executable, "-S", "-c", "b'x' * 10**8"]).peak_bytes < 1.5e8


def test_a_failing_command_is_not_timed():
    with pytest.raises(subprocess.CalledProcessError):
        run_command([sys.executable, "-S", "-c", "raise SystemExit(2)"])


def test_parts_run_alone(capsys):
    pytest.importorskip("pccpy")
    main(["charts", "diagnosis", "--most-values", "1000"])
    output = capsys.readouterr().out
    assert [line for line in output.splitlines() if line.startswith("##")] == [
        "## Charts",
        "## Diagnosis",
        "## Targets",
    ]
    assert "| mewma | 100 | 10 |" in output
    assert "| lasting fault | 100 | 10 |" in output
