import pytest
from assignable_serving.state import origin_of, pack, unpack
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError

ORIGIN = origin_of("line 4")
STATES = st.dictionaries(st.text(), st.text() | st.lists(st.floats(allow_nan=False, allow_infinity=False)))


@given(STATES)
def test_a_state_comes_back_exactly(state):
    assert unpack(pack(state, ORIGIN)) == (state, ORIGIN)


@given(STATES, st.data())
def test_any_changed_character_is_noticed(state, data):
    packed = pack(state, ORIGIN)
    place = data.draw(st.integers(0, len(packed) - 1))
    other = data.draw(st.characters().filter(lambda character: character != packed[place]))
    with pytest.raises(InputError, match="damaged"):
        unpack(packed[:place] + other + packed[place + 1 :])


@pytest.mark.parametrize("packed", ["", "..", "a.b", pack({"rows": 3}, ORIGIN)[:-4], pack([1], ORIGIN)])
def test_what_is_no_state_is_refused(packed):
    with pytest.raises(InputError, match="start a new stream"):
        unpack(packed)
