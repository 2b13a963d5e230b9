from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError
from assignable.tables.read import read_table

TIMES = [datetime(2024, 1, 11, 7, 5) + step * timedelta(hours=17) for step in range(5)]
X = [1.5, 2.5, 1.7, 2.2, 1.9]
SPELLINGS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%dT%H:%M:%S.000+01:00",
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y/%m/%d %H:%M",
    "%d/%m/%Y %H:%M",
    "%m/%d/%Y %I:%M:%S %p",
    "%m/%d/%y %H:%M",
    "%d.%m.%Y %H:%M:%S",
    "%d-%m-%Y %H:%M",
    "%d-%b-%y %H:%M:%S",
    "%d %B %Y %H:%M",
    "%b %d, %Y, %I:%M %p",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %d %H:%M:%S %Y",
    "%Y年%m月%d日 %H:%M",
    "%Y%m%d %H:%M",
    "%Y%m%dT%H%M%S",
]


def with_times(cells, **options):
    return read_table({"when": cells, "x": X[: len(cells)]}, **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_a_time(read, spelling):
    table = read("when;x\n" + "".join(f"{time:{spelling}};{x}\n" for time, x in zip(TIMES, X, strict=True)))
    assert (table.names, table.times, table.notes) == (
        ("x",),
        list(map(str, TIMES)),
        ("Monitored: x.", "Time: when."),
    )


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["3. März 2024", "4. März 2024"], "2024-03-03"),
        (["2024-03", "2024-04"], "2024-03-01"),
        (["Mar 2024", "Apr 2024"], "2024-03-01"),
        ([20240303, 20240304], "2024-03-03"),
        ([45354.5, 45355.5], "2024-03-03 12:00:00"),
        ([1709467200, 1709467260], "2024-03-03 12:00:00"),
        (["2024-03-03 12:00:00.250", "2024-03-03 12:00:00.500"], "2024-03-03 12:00:00.250"),
        (["2024-W09", "2024-W10"], "2024-W09"),
    ],
)
def test_spellings_of_a_date(cells, first):
    assert read_table({"date": cells, "x": X[:2]}).time_at(0) == first


@pytest.mark.parametrize("day", ["%Y-%m-%d", "%d.%m.%Y"])
def test_date_and_time_in_two_columns(read, day):
    table = read("Date,Time,x\n" + "".join(f"{t:{day},%H:%M},{x}\n" for t, x in zip(TIMES, X, strict=True)))
    assert table.times == list(map(str, TIMES))


def test_a_time_of_day_may_pass_midnight():
    table = with_times(["23:58", "23:59", "00:00", "00:01"])
    assert (table.time_at(2), table.notes) == ("00:00", ("Monitored: x.", "Time: when."))


def test_day_and_month_are_never_guessed():
    cells = ["01/02/2024", "01/03/2024"]
    table = with_times(cells)
    assert table.times == cells
    assert "--dates" in table.notes[-1]
    assert with_times(cells, dates="dmy").times == ["2024-02-01", "2024-03-01"]
    assert with_times(cells, dates="mdy").times == ["2024-01-02", "2024-01-03"]
    with pytest.raises(InputError, match="--dates"):
        with_times(cells, order="time")


@pytest.mark.parametrize(
    ("days", "note"),
    [
        ([1, 2, 2, 3, 4], "'when' repeats the time before it at row 3"),
        ([1, 2, 4, 3, 5], "'when' goes back in time at row 4"),
        ([1, 2, 3, 44, 5], "'when' holds no readable time in row 4"),
    ],
)
def test_faults_in_time_are_reported_by_row_and_column(days, note):
    table = with_times([f"2024-01-{day:02}" for day in days])
    assert note in table.notes[-1]
    assert table.values.ravel().tolist() == X


def test_the_end_of_summer_time_is_in_order_if_offsets_say_so():
    assert len(with_times(["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00"]).notes) == 2


def test_newest_first_is_not_taken_as_it_stands_unless_asked():
    with pytest.raises(InputError, match=r"'when' goes back in time at rows 2, 3, 4, 5.*--order time"):
        with_times(TIMES[::-1])
    assert with_times(TIMES[::-1], order="file").values.ravel().tolist() == X


@given(st.permutations(range(5)))
def test_sorting_by_time_undoes_any_shuffle(order):
    table = read_table([{"when": str(TIMES[at]), "x": X[at]} for at in order], order="time")
    assert (table.values.ravel().tolist(), table.times) == (X, list(map(str, TIMES)))


def test_any_column_can_be_named_as_the_time():
    assert with_times(["early", "late"], time="When").times == ["early", "late"]
    assert read_table({"sample": [7, 8], "x": X[:2]}, time="sample").times == ["7", "8"]
