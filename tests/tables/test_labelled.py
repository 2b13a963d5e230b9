import pytest

from assignable.errors import InputError
from assignable.tables.labelled import read_windows
from assignable.tables.read import Upload

LONG = "window,step,label,a,b\n7,1,ok,1.5,10\n7,2,ok,2.5,20\n9,1,none,3.5,30\n9,2,none,4.5,45\n"
EXPECTED = [[[1.5, 10], [2.5, 20]], [[3.5, 30], [4.5, 45]]]


def read(text, **options):
    return read_windows(Upload("w.csv", text.encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "Window ID,Class,a,b\nw1,ok,1.5,10\n,,2.5,20\nw2,none,3.5,30\n,,4.5,45\n",
        "id,label,a,b\n7,ok,1.5,10\n9,none,3.5,30\n7,ok,2.5,20\n9,none,4.5,45\n",
        "label,a_1,a_2,b_1,b_2\nok,1.5,2.5,10,20\nnone,3.5,4.5,30,45\n",
        "id,a_t1,b_t1,a_t2,b_t2,verdict\n1,1.5,10,2.5,20,ok\n2,3.5,30,4.5,45,none\n",
    ],
)
def test_every_form_gives_the_same_windows(text):
    windows, labels, names = read(text)
    assert (windows[:, :, 0].tolist(), labels.tolist(), names) == (EXPECTED, ["ok", "none"], ("a", "b"))
    assert read(text, columns=["B", "a"]).windows[0, 0, 0].tolist() == [10, 1.5]


def test_one_variable_takes_the_name_given_and_labels_may_be_numbers():
    windows, labels, names = read("label,t1,t10,t2\n1,0.5,0.7,0.6\n2,1.5,1.7,1.6\n", columns=["width"])
    assert (windows[0].ravel().tolist(), labels.tolist(), names) == ([0.5, 0.6, 0.7], ["1", "2"], ("width",))


@pytest.mark.parametrize("subgroup", [2, "sample"])
def test_subgroups_within_windows(subgroup):
    text = "window,sample,label,a\n1,1,ok,1.5\n1,1,ok,2.5\n2,1,up,3.5\n2,1,up,4.5\n"
    assert read(text, subgroup=subgroup).windows.tolist() == [[[[1.5], [2.5]]], [[[3.5], [4.5]]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG + "9,3,none,5.5,50\n", "window '9' has 3 rows, but window '7' has 2"),
        (LONG.replace("2,none", "2,ok"), "window '9' needs one label"),
        ("label,t1,t2\nok,1.5,2.5\n,1.6,2.6\n", "row 2 has no label"),
        ("label,t1,t2\nok,1.5,2.5\nok,1.6,x\n", "row 2, column 't2'"),
        ("t1,t2\n1.5,2.5\n", "Call that column 'label'"),
        ("label,a,b\nok,1.5,2.5\n", "holds no windows"),
    ],
)
def test_bad_windows_are_named(text, cause):
    with pytest.raises(InputError, match=f"^w.csv: .*{cause}"):
        read(text)


def test_the_synthetic_control_set(shared_data):
    windows, labels, _ = read_windows(shared_data / "synthetic_control" / "ucr_train.csv")
    assert (windows.shape, len(set(labels))) == ((300, 60, 1, 1), 6)
