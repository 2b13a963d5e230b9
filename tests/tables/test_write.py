import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.tables.read import read_table
from assignable.tables.write import write_csv


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    columns = {"=1+1": [-1.5, np.nan], "by": ["@SUM(A1)", " -2+3"], "alarm": [True, False]}
    write_csv(tmp_path / "f.csv", columns)
    assert (tmp_path / "f.csv").read_text() == "'=1+1,by,alarm\n-1.5,'@SUM(A1),1\n,' -2+3,0\n"


def test_a_failure_leaves_the_earlier_file_whole(tmp_path):
    (tmp_path / "f.csv").write_text("earlier")
    with pytest.raises(ValueError, match="shorter"):
        write_csv(tmp_path / "f.csv", {"a": [1, 2], "b": [1]})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@given(st.lists(st.floats(-1e100, 1e100) | st.just(float("nan")), min_size=1, max_size=20))
def test_numbers_come_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_csv(path, {"x": values})
    np.testing.assert_array_equal(read_table(path, columns="x").values.ravel(), values)
