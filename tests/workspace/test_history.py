import pytest

from assignable.errors import InputError
from assignable.workspace.history import History


@pytest.fixture
def add(tmp_path):
    def add(action):
        history = History.load(tmp_path / "models")
        (tmp_path / "model").write_text(f"model {history.latest + 1}")
        return history.add(tmp_path / "model", {}, action, "a reason")

    return add


def served(history):
    return (history.folder / "champion.assignable").read_text()


def test_only_a_promoted_version_is_served(add):
    add("promoted"), add("promoted"), add("rejected")
    history = add("held")
    assert (history.champion, history.reference, history.latest, served(history)) == (2, 1, 4, "model 2")
    assert History.load(history.folder) == history


def test_accepting_moves_the_reference_and_rollbacks_walk_back(add):
    add("promoted"), add("promoted")
    add("held").accept()
    history = add("promoted")
    seen = [(history.champion, history.reference)]
    for _ in range(3):
        history = history.roll_back()
        seen.append((history.champion, history.reference))
    assert seen == [(4, 3), (3, 3), (2, 1), (1, 1)]
    assert served(history) == "model 1"
    with pytest.raises(InputError, match="no earlier champion"):
        history.roll_back()


def test_a_crash_after_the_commit_is_completed(add):
    add("promoted")
    history = add("promoted")
    (history.folder / "champion.assignable").write_text("model 1")
    history.install_champion()
    assert served(history) == "model 2"


def test_impossible_requests_are_explained(add, tmp_path):
    with pytest.raises(InputError, match="no versions yet"):
        History.load(tmp_path / "models").accept()
    history = add("promoted")
    with pytest.raises(InputError, match="champion already"):
        history.accept()
    with pytest.raises(InputError, match="no version 7"):
        history.accept(7)
    for text, cause in (("{", "damaged"), ('{"format": 9}', "has format 9")):
        (history.folder / "history.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            History.load(history.folder)


def test_each_versions_standing_is_true_now(add):
    add("promoted"), add("promoted")
    history = add("rejected").accept()
    assert history.standing(3) == ("champion", "The champion. A person promoted it in place of version 2.")
    history.roll_back()
    history = add("held").lapse("It is over.")
    assert [history.standing(n)[0] for n in (1, 2, 3, 4)] == [
        "former champion",
        "champion",
        "rolled back",
        "lapsed",
    ]
    assert history.accept(4).champion == 4
