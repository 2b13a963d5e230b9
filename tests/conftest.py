import os
from pathlib import Path

import pytest
from hypothesis import settings

from assignable.environment import collect_rarely

ROOT = Path(__file__).resolve().parents[1]

# Each core has a worker, and idle BLAS threads would spin on the other's.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Bentos, logged models and wheels hold copies of the code, and each would compile its loops anew.
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / "tests" / "__pycache__" / "numba"))
collect_rarely()

# One worker makes the flows' first run and compiles the loops. The other begins with what needs neither.
# Then come the long files: begun last, they would leave a worker idle.
ORDER = ("flows/test_run.py", "tables", "classifiers", "flows", "workspace", "serving", "diagnoser", "papers")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    def place(item):
        within = (item.path.is_relative_to(ROOT / "tests" / part) for part in ORDER)
        return [*within, True].index(True)

    items.sort(key=place)


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder
