import subprocess
import sys

import pytest

from assignable.arrays import atomic_write


def run(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    ).stdout


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(OSError, match="disk"), atomic_write(path) as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_fit_chart_and_diagnose_load_no_part_of_the_pipeline(examples):
    code = """
import sys, assignable
assignable.fit(sys.argv[1]).diagnose(sys.argv[1]).to_dict()
assignable.chart("t2", sys.argv[1])
print(*sys.modules)
"""
    loaded = set(run(code, examples / "tool_wear.csv").split())
    assert "assignable.diagnoser.model" in loaded
    assert not loaded & {"tensorflow", "keras", "prefect", "mlflow", "dvc", "bentoml"}


def test_interpreted_and_compiled_loops_agree(examples, tmp_path):
    import pandas as pd

    import assignable

    file = examples / "tool_wear.csv"
    diagnoser = assignable.fit(pd.read_csv(file)[:24])
    diagnoser.save(tmp_path / "model")
    code = """
import sys, assignable
result = assignable.load(sys.argv[1]).diagnose(sys.argv[2])
print(repr((result.to_dict(), result.score.round(8).tolist(), "numba" in sys.modules)))
"""
    compiled = diagnoser.diagnose(file)
    assert run(code, tmp_path / "model", file).strip() == repr(
        (compiled.to_dict(), compiled.score.round(8).tolist(), False)
    )


def test_compiling_is_announced_once(tmp_path):
    script = tmp_path / "loop.py"
    script.write_text(
        "from assignable.compiled import kernel\n@kernel\ndef twice(x): return 2 * x\n"
        "print(twice(4, work=10**9))"
    )
    first, second = (
        subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in range(2)
    )
    assert (first.stdout, first.stderr.count("Compiling 'twice'")) == ("8\n", 1)
    assert (second.stdout, second.stderr) == ("8\n", "")
