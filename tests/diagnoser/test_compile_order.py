import os
import subprocess
import sys

SCRIPT = """
import numpy as np, assignable
from assignable.compiled import compile_from_now_on

rng = np.random.default_rng(0)
model = assignable.fit(rng.standard_normal((100, 2)), arl0=20)
compile_from_now_on()
model.classify(rng.standard_normal((3, 32, 2)))
fault = rng.standard_normal((30, 2)) + [4, 0]
fault[12, 0] = np.nan
live = model.stream()
live.update(fault)
assert model.stream(live.state()).update(fault).leading
"""


def test_blanks_are_still_skipped_when_the_classifiers_loops_are_compiled_first(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_copies_of_a_source_share_machine_code_and_another_source_has_its_own(tmp_path):
    def run(copy, factor):
        (script := tmp_path / copy / "loop.py").parent.mkdir()
        script.write_text(
            f"from assignable.compiled import kernel\n@kernel\ndef times(x): return {factor} * x\n"
            "print(times(4, work=10**9))"
        )
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
        return done.stdout, "Compiling" in done.stderr

    assert [run("a", 2), run("b", 2), run("c", 3)] == [("8\n", True), ("8\n", False), ("12\n", True)]
