import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest

from assignable.cli.main import main


def simulate(capsys, arguments):
    assert main(["simulate", *arguments.split()]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_the_fault_is_as_asked(capsys):
    quiet = simulate(capsys, "--pattern normal --rows 10")
    faulty = simulate(capsys, "--pattern trend --rows 10 --onset 8 --size=-0.5 --in x2")
    expected = np.zeros((10, 4))
    expected[7:, 2] = [-0.5, -1, -1.5]
    assert list(faulty) == ["sample", "x1", "x2", "x3"]
    np.testing.assert_allclose(faulty - quiet, expected, atol=2e-4)


def test_the_noise_is_as_asked(capsys):
    frame = simulate(capsys, "--pattern normal --rows 5000 --correlation 0.6 --autocorrelation 0.5")
    measured = [frame.x1.mean(), frame.x1.std(), frame.x1.corr(frame.x2), frame.x1.autocorr()]
    np.testing.assert_allclose(measured, [10, 1, 0.6, 0.5], atol=0.07)


def test_subgroups_and_seeds(capsys):
    frame = simulate(capsys, "--rows 2 --subgroup 3")
    assert frame.subgroup.tolist() == [1, 1, 1, 2, 2, 2]
    assert frame.equals(simulate(capsys, "--rows 2 --subgroup 3"))
    assert not frame.equals(simulate(capsys, "--rows 2 --subgroup 3 --seed 1"))


def test_the_suggested_command_finds_the_fault(capsys, tmp_path):
    main(["simulate", "--out", str(tmp_path / "my sample.csv")])
    _, *suggested = shlex.split(capsys.readouterr().out.splitlines()[-1])
    main([*suggested, "--json"])
    incident = json.loads(capsys.readouterr().out)["incidents"][-1]
    assert (incident["pattern"], incident["variables"][0]["name"]) == ("shift", "x1")
    assert abs(incident["onset_row"] - 151) <= 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--pattern wobble", "no pattern 'wobble'"),
        ("--in x9", "no column 'x9'"),
        ("--onset 201", "only 200 rows"),
        ("--size 0", "--size cannot be 0"),
        ("--period 1", "--period"),
        ("--correlation -0.6", "between -0.5 and 1"),
        ("--autocorrelation 1", "--autocorrelation"),
        ("--rows 10000001", "10,000,000 rows"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, cause):
    assert main(["simulate", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
