from assignable.pipeline.stages.evaluate import rank


def scores(errors, brier=0.0, test=1.0):
    validation = {"macro_f1": 1 - errors / 100, "brier": brier, "hits": "0" * errors + "1" * (100 - errors)}
    return {"validation": validation, "test": {"macro_f1": test, "brier": 0}}


def test_the_choice_ignores_test_data_and_settles_ties_by_the_brier_score():
    found = {"lucky": scores(10, 0.0, 1.0), "unsure": scores(0, 0.2, 0.9), "sure": scores(0, 0.1, 0.8)}
    assert list(rank(found)) == list(rank(found, "absent")) == ["sure", "unsure", "lucky"]


def test_the_safest_gives_way_only_to_a_clear_lead():
    # With no losses, two standard errors take five wins.
    found = {"five ahead": scores(5), "four ahead": scores(6), "safe": scores(10), "behind": scores(20)}
    assert list(rank(found, "safe")) == ["five ahead", "safe", "four ahead", "behind"]
