import pytest

from assignable.pipeline.lock_entries import with_entry

HEAD = "schema: '2.0'\nstages:\n"
A, B, NEW_A = (
    "  a:\n    cmd: one\n",
    "  a@b:\n    cmd: two\n    outs:\n    - path: x\n",
    "  a:\n    cmd: new\n",
)


def test_an_entry_keeps_its_place_and_a_new_one_comes_last():
    assert with_entry(HEAD + A + B, HEAD + NEW_A) == HEAD + NEW_A + B
    assert with_entry(HEAD + B, HEAD + A) == HEAD + B + A


@pytest.mark.parametrize(
    "record",
    [
        "",
        HEAD + A + "datasets:\n- name: d\n",
        HEAD + "  'a':\n    cmd: one\n",
        HEAD + "    a:\n        cmd: one\n",
        HEAD + A + "  # a remark\n    deps: []\n",
        HEAD + "  a:\n    cmd: &same one\n  b:\n    cmd: *same\n",
        HEAD + A + "    de",
    ],
)
def test_any_other_layout_is_left_to_dvc(record):
    assert with_entry(record, HEAD + NEW_A) is None
