import pytest

from assignable import InputError

ROWS = [(200, 3), (180, 0), (220, 7), (150, 2), (210, 4), (190, 1)]


def file(header, more=lambda size, count: ""):
    return header + "\n" + "".join(f"{size},{count}{more(size, count)}\n" for size, count in ROWS)


@pytest.mark.parametrize("header", ["inspected,defective", "Sample Size,No. of Rejects", "units,defects"])
def test_usual_headings_are_recognised(read, header):
    layout = read(file(header)).layout
    assert (layout.size, *layout.counts) == tuple(header.split(","))


def test_what_follows_from_the_counts_is_not_judged_again(read):
    table = read(
        file("inspected,defective,good,p", lambda size, count: f",{size - count},{count / size:.4f}")
    )
    assert table.names == ("defective", "inspected")


def test_counts_can_be_named_or_ruled_out(read):
    assert read(file("a,b"), counts="b", size="a").names == ("b", "a")
    assert read(file("inspected,defective"), counts="none").layout.counts == ()
    assert read(file("inspected,scrap weight")).layout.counts == ()


@pytest.mark.parametrize(
    ("line", "message"),
    [("20,30", "more than the 20"), ("20,1.5", "no count"), ("20,-1", "no count"), ("0,2", "no sample size")],
)
def test_an_impossible_count_is_refused_by_its_row(read, line, message):
    with pytest.raises(InputError, match=f"row 7, column 'defective'.*{message}"):
        read(file("inspected,defective") + line, counts="defective")


def test_two_possible_sizes_are_not_guessed_between(read):
    with pytest.raises(InputError, match="Choose with --size"):
        read(file("inspected,defective,tested", lambda size, _: f",{size + 5}"))
