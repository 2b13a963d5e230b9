"""Cycles, context and running totals, from the baseline to the verdict."""

import json

import numpy as np
import pytest

import assignable
from assignable import InputError
from assignable.cli.main import main
from assignable.report.html import render_report


def test_the_notes_say_what_is_foreseen(foreseeing):
    diagnoser, data = foreseeing
    health = diagnoser.health
    assert (health.cycles, health.context, health.totals) == (((96.0, ("air",)),), ("load",), ("energy",))
    assert diagnoser.process.sigma == pytest.approx([0.3, 1, 1], rel=0.1)
    assert diagnoser.diagnose(data).in_control


def test_dates_keep_a_cycle_in_phase_across_a_gap(foreseeing):
    diagnoser, data = foreseeing
    gapped = data.drop(columns="energy").drop(range(200, 237)).assign(energy=data["energy"][:563].to_numpy())
    assert diagnoser.diagnose(gapped).in_control
    assert not diagnoser.diagnose(gapped.drop(columns="time")).in_control


def test_a_saved_model_foresees_the_same(foreseeing, tmp_path):
    diagnoser, data = foreseeing
    diagnoser.save(tmp_path / "model")
    loaded = assignable.load(tmp_path / "model")
    assert loaded.health == diagnoser.health
    assert np.array_equal(loaded.diagnose(data).score, diagnoser.diagnose(data).score)


def test_the_report_and_classify_see_what_the_monitor_saw(foreseeing):
    diagnoser, data = foreseeing
    data = data.assign(motor=data["motor"] + 3 * (data.index >= 570))
    assert "less what its context explains" in render_report(diagnoser.diagnose(data))
    named = diagnoser.classify(data[["air", "motor", "energy", "load"]].to_numpy()[None, 565:])
    assert (named["pattern"][0], named["variable"][0]) == ("shift", "motor")


def test_context_that_goes_blank_is_not_called_in_control(foreseeing):
    diagnoser, data = foreseeing
    result = diagnoser.diagnose(data.assign(load=data["load"].where(data.index < 500)))
    assert [(i.pattern, i.onset_row, i.variables[0].name) for i in result.leading] == [
        ("missing", 501, "load")
    ]


def test_the_command_reads_context_that_columns_leaves_out(foreseeing, tmp_path, capsys):
    foreseeing[1].to_csv(tmp_path / "data.csv", index=False)
    main(
        [
            "diagnose",
            str(tmp_path / "data.csv"),
            "--baseline-rows=300",
            "--columns=motor",
            "--context=load",
            "--json",
        ]
    )
    answer = json.loads(capsys.readouterr().out)
    assert (answer["variables"], answer["in_control"]) == (["motor"], True)


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ("lood", "no column 'lood'"),
        (["air", "motor", "energy", "load", "set"], "nothing to monitor"),
        ("set", "does not vary"),
    ],
)
def test_context_that_cannot_be_used_is_explained(foreseeing, context, cause):
    with pytest.raises(InputError, match=cause):
        assignable.fit(foreseeing[1].assign(set=1.5), context=context)
