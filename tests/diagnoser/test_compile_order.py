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
