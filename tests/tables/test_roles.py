import numpy as np
import pytest

from assignable.errors import InputError
from assignable.tables.read import read_table

RNG = np.random.default_rng(0)
STEP = np.arange(40)
NOISE = RNG.normal(size=40)
WHOLE = RNG.integers(480, 500, size=40)
RISING = np.cumsum(RNG.integers(1, 9, size=40))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("sample", STEP + 1),
        ("Unnamed: 0", RISING),
        ("lfd", STEP + 1001),
        ("lfd", np.delete(np.arange(42), [5, 20])),
        ("lfd", STEP[::-1]),
        ("lfd", STEP * 10),
        ("k", STEP // 5 + 1),
        ("k", STEP % 5 + 1),
        ("batch", RISING),
        ("Serial No.", WHOLE),
        ("PartID", WHOLE),
        ("id", RISING),
        ("machine", STEP * 0 + 3),
        ("Machine_ID", WHOLE % 4),
        ("year", 1871 + STEP),
        ("Time (s)", RISING / 7),
        ("elapsed_hours", RISING / 7),
        ("t", STEP * 0.5),
        ("logged", 1_700_000_000 + RISING),
        ("made", 20240101 + STEP // 2),
        ("anomaly", STEP * 0.0),
        ("valve open", WHOLE % 2),
        ("trial", NOISE > 0),
        ("trial", np.where(NOISE > 0, "TRUE", "FALSE")),
        ("grade", np.where(NOISE > 0, "1A", "2B")),
        ("comment", ["checked", "tool 4", "12", *[""] * 37]),
        ("spare", STEP * np.nan),
    ],
)
def test_what_is_no_measurement_is_left_out_and_named(name, cells):
    table = read_table({"x": NOISE, name: cells})
    assert table.names == ("x",)
    assert any(name in note for note in table.notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("temperature", WHOLE),
        ("wear", RISING),
        ("wear", RISING / 7),
        ("wear", STEP * 0.013),
        ("T", RISING / 7),
        ("setpoint", STEP * 0 + 50),
        ("leak", STEP * 0),
        ("ID", 7.94 + NOISE / 100),
        ("ID", WHOLE),
        ("NO", WHOLE),
        ("acid number", WHOLE),
        ("time", 30 + NOISE),
        ("cycle time", WHOLE),
        ("cycle time", RISING / 7),
        ("batch weight", WHOLE),
        ("defects per batch", WHOLE % 5),
        ("failures per year", WHOLE % 5),
        ("sample", NOISE),
    ],
)
def test_a_true_measurement_is_monitored_however_it_looks(name, cells):
    assert read_table({"x": NOISE, name: cells}).names == ("x", name)


def test_a_count_that_passes_one_only_late_is_no_flag():
    assert read_table({"x": np.ones(501), "defects": [0, 1] * 250 + [4]}).names == ("x", "defects")


def test_columns_overrides_every_guess():
    assert read_table({"sample": STEP, "x": NOISE, "ok": NOISE > 0}, columns=["OK", "sample"]).names == (
        "ok",
        "sample",
    )


def test_a_counter_that_counts_down_is_pointed_out():
    table = {"sample": STEP[::-1], "x": NOISE}
    assert "'sample' counts down" in read_table(table).notes[-1]
    assert read_table(table, time="sample", order="time").values.ravel().tolist() == NOISE[::-1].tolist()


def test_a_lone_column_is_monitored():
    assert read_table({"x": [1, 2, 3, 4, 5]}).names == ("x",)


def test_a_table_without_measurements_says_what_it_has():
    with pytest.raises(InputError, match=r"'sample' \(counter\), 'by' \(text\).*--columns"):
        read_table({"sample": [1, 2, 3], "by": list("abc")})


def test_a_column_that_is_mostly_one_word_is_not_dropped_in_silence(read):
    with pytest.raises(InputError, match="row 2, column 'b': 'Bad'"):
        read("a,b\n1.5,2.5\n" + "1.6,Bad\n" * 20)


def test_the_index_that_pandas_writes_is_left_out(read):
    assert read(",x\n4,1.5\n9,2.5\n2,1.7\n").names == ("x",)


@pytest.mark.parametrize(
    ("file", "names", "time", "shape"),
    [
        ("nile/nile.csv", ("flow",), "year", (100, 1, 1)),
        ("viscosity/viscosity.csv", ("viscosity",), None, (35, 1, 1)),
        ("series_a/series_a.csv", ("concentration",), "t", (197, 1, 1)),
        ("pistonrings/pistonrings.csv", ("diameter",), None, (40, 5, 1)),
        ("msqc/carbon1.csv", ("inner", "thickness", "length"), None, (30, 8, 3)),
        ("boiler/boiler.csv", ("t1", "t2", "t3"), None, (25, 1, 8)),
        ("skab/other_1.csv", ("Accelerometer1RMS", "Accelerometer2RMS", "Current"), "datetime", (745, 1, 8)),
        ("tennessee_eastman/d00.csv", ("XMEAS_1", "XMEAS_2", "XMEAS_3"), None, (500, 1, 52)),
    ],
)
def test_public_data_needs_no_options(shared_data, file, names, time, shape):
    table = read_table(shared_data / file)
    assert (table.names[:3], table.layout.time, table.values.shape) == (names, time, shape)
