import os
import subprocess
import sys

import pytest

import assignable
from assignable.cli.main import build_parser, main


def python(*arguments, **settings):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **settings)


def test_version():
    run = python("-m", "assignable", "--version")
    assert (run.returncode, run.stdout) == (0, f"assignable {assignable.__version__}\n")


def test_help_loads_no_numerical_library():
    run = python("-c", "import sys; from assignable.cli.main import main; main([]); print(*sys.modules)")
    assert "diagnose" in run.stdout
    assert {"numpy", "pandas", "pyarrow", "rich", "pydantic", "yaml"}.isdisjoint(run.stdout.split())


def test_every_command_has_help_with_an_example():
    commands = build_parser()._subparsers._group_actions[0].choices
    assert {"diagnose", "fit", "simulate"} <= set(commands)
    for name, parser in commands.items():
        assert f"  assignable {name}" in parser.format_help()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("diagnos", "invalid choice: 'diagnos'"),
        ("diagnose f.csv --stage phase --baseline-rows 9", "not allowed with"),
        ("diagnose f.csv --baseline g.csv --model m", "not allowed with"),
        ("diagnose f.csv --baseline-rows 0", "at least 1"),
        ("diagnose f.csv --baseline-rows 9 --arl0 nan", "finite number"),
        ("diagnose f.csv --baseline-rows 9 --exclude 5-3", "such as 4,9-11"),
    ],
)
def test_a_wrong_command_line_gives_one_line(capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (OSError(28, "No space left on device", "f.csv"), 2, "assignable: f.csv: No space left on device.\n"),
        (KeyboardInterrupt(), 130, "assignable: interrupted.\n"),
        (ZeroDivisionError("a bug"), 3, "ZeroDivisionError: a bug\n"),
    ],
)
def test_no_failure_looks_like_an_alarm(monkeypatch, capsys, error, status, said):
    def fail(args):
        raise error

    monkeypatch.setattr("assignable.cli.simulate.run", fail)
    assert main(["simulate"]) == status
    assert capsys.readouterr().err.endswith(said)


def test_a_reader_that_leaves_early_causes_no_traceback():
    command = [sys.executable, "-m", "assignable", "simulate", "--rows", "20000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_names_neither_steer_a_terminal_nor_fail_on_an_ascii_one():
    code = "from assignable.cli.output import *; print_table(['\\x1b[2Jname'], [['L\\xe4nge']])"
    run = python("-c", code, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True)
    assert "\x1b" not in run.stdout
    assert "L\\xe4nge" in run.stdout
