import json
from dataclasses import replace

import numpy as np
import pytest

from assignable.classifiers.encoded import encode, save_encoded, with_encoded
from assignable.classifiers.encodings.recurrence import Recurrence
from assignable.classifiers.encodings.series import T2
from assignable.classifiers.probability import fit_sharpness, log_softmax
from assignable.classifiers.registry import load_classifier, make_classifier, predict, save_classifier
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import Family, draw_dataset

PROCESS = Process.given([0, 0], np.eye(2))
FAMILIES = [Family("normal"), Family("shift", [1.2])]
TRAIN, VALIDATION, TEST = (
    draw_dataset(PROCESS, FAMILIES, n, 8, seed) for seed, n in enumerate((300, 600, 3000))
)


def test_a_search_keeps_the_best_on_validation_data():
    searched = make_classifier("svc", PROCESS, search={"gamma": [1e4, 0.03, 50]}).fit(TRAIN, VALIDATION)
    direct = make_classifier("svc", PROCESS, gamma=0.03).fit(TRAIN, VALIDATION)
    assert searched.settings == direct.settings
    assert np.array_equal(searched.predict_proba(TEST.windows), direct.predict_proba(TEST.windows))


@pytest.mark.parametrize("name", ["random_forest", "svc", "mars"])
def test_confidence_matches_accuracy(name):
    classifier = make_classifier(name, PROCESS, encoding="t2").fit(TRAIN, VALIDATION)
    accuracy = np.mean(predict(classifier, TEST.windows) == TEST.labels)
    assert classifier.predict_proba(TEST.windows).max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_sharpness_undoes_overconfidence_and_never_gives_certainty():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(20000, 3))
    assert fit_sharpness(
        4 * logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    ) == pytest.approx(0.25, 0.06)
    perfect = np.tile(np.eye(2), (10, 1))
    sure = np.exp(log_softmax(perfect * fit_sharpness(perfect, perfect.argmax(axis=1)))).max()
    assert sure == pytest.approx(20.5 / 21, abs=0.003)


def test_training_reads_the_stored_encoding_and_not_the_windows(tmp_path):
    save_encoded(tmp_path / "t2.npz", T2(), PROCESS, TRAIN)
    blanked = with_encoded(replace(TRAIN, windows=0 * TRAIN.windows), [tmp_path / "t2.npz"])
    stored, computed = (make_classifier("svc", PROCESS).fit(data, VALIDATION) for data in (blanked, TRAIN))
    assert np.array_equal(stored.predict_proba(TEST.windows), computed.predict_proba(TEST.windows))


def test_what_is_not_stored_is_computed(tmp_path):
    save_encoded(tmp_path / "plots.npz", Recurrence(), PROCESS, TRAIN, count=100)
    data = with_encoded(TRAIN, [tmp_path / "plots.npz"])
    for encoding in (Recurrence(), Recurrence(dimension=2)):
        assert np.array_equal(encode(encoding, PROCESS, data), encoding(PROCESS, TRAIN.windows))
    assert np.array_equal(encode(Recurrence(), PROCESS, data[50:]), Recurrence()(PROCESS, TRAIN.windows[50:]))


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("svc", {"c": -1}, "c: .*greater than 0"),
        ("svc", {"gamma": float("nan")}, "gamma"),
        ("random_forest", {"trees": "many"}, "trees: .*'many'"),
        ("dense", {"encoding": "gaf"}, "no encoding 'gaf'"),
        ("mcdcnn", {"threshold": 20}, "threshold"),
        ("cnn1d", {"filters": [8, 8]}, "filters"),
        ("svc", {"search": {"c": [1, 0]}}, "c: "),
        ("svc", {"search": {"trees": [1]}}, "no setting 'trees'"),
        ("svc", {"search": {"c": []}}, "at least one value"),
        ("xgboost", {}, "no classifier 'xgboost'"),
    ],
)
def test_a_bad_setting_is_named_before_any_training(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        make_classifier(name, PROCESS, **settings)


@pytest.mark.parametrize(
    ("train", "validation", "cause"),
    [
        (TRAIN[TRAIN.labels == "shift"], VALIDATION, "two classes"),
        (TRAIN, VALIDATION[:0], "validation windows"),
        (TRAIN, replace(VALIDATION, windows=VALIDATION.windows[:, :5]), "8 rows"),
    ],
)
def test_unusable_data_is_named(train, validation, cause):
    with pytest.raises(InputError, match=cause):
        make_classifier("svc", PROCESS).fit(train, validation)


def test_a_cap_on_windows_keeps_every_class():
    labels = np.where(np.arange(len(TRAIN)) >= 297, "rare", TRAIN.labels)
    classifier = make_classifier("svc", PROCESS, windows=100).fit(replace(TRAIN, labels=labels), VALIDATION)
    assert classifier.classes == ("normal", "rare", "shift")
    assert classifier.trained_on == 100


def test_an_encoding_too_large_for_memory_is_refused():
    long = replace(TRAIN, windows=np.zeros((len(TRAIN), 1000, 1, 2)))
    with pytest.raises(InputError, match=r"Recurrence would take 1\.2 GB"):
        make_classifier("mcdcnn", PROCESS).fit(long, long[:5])


def test_an_untrained_classifier_says_so():
    with pytest.raises(InputError, match="not been trained"):
        make_classifier("svc", PROCESS).predict_proba(TEST.windows)


def test_a_later_format_is_refused(tmp_path):
    save_classifier(make_classifier("svc", PROCESS).fit(TRAIN, VALIDATION), tmp_path)
    facts = tmp_path / "learner.json"
    facts.write_text(json.dumps(json.loads(facts.read_text()) | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_classifier(tmp_path, PROCESS)
