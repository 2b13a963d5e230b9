"""What every registered classifier must do."""

import json
import subprocess
import sys
from dataclasses import fields
from functools import cache

import numpy as np
import pytest

from assignable.classifiers.registry import (
    CLASSIFIERS,
    classifier_class,
    load_classifier,
    make_classifier,
    predict,
    save_classifier,
)
from assignable.compiled import compile_from_now_on
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import Family, draw_dataset

PROCESS = Process.given([50, -3], [[4, 0.5], [0.5, 0.25]], names=["bore", "weight"])
FAMILIES = [
    Family("normal", label="good"),
    Family("shift", [4], sources=[[1, 0]], label="Lager <außen>"),
    Family("variance", [6], sources=[[0, 1]], label="=loose"),
]
TRAIN, VALIDATION, TEST = (
    draw_dataset(PROCESS, FAMILIES, n, 12, seed) for seed, n in enumerate((450, 90, 150))
)
SMALL = {"epochs": 5, "trees": 15, "kernels": 300, "wolves": 3, "hunts": 2}

every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def fit(name, process=PROCESS, train=TRAIN, validation=VALIDATION):
    counts = {f.name for f in fields(classifier_class(name).Settings) if isinstance(f.default, int)}
    small = {key: value for key, value in SMALL.items() if key in counts}
    return make_classifier(name, process, seed=3, **small).fit(train, validation)


fitted = cache(fit)


@every_classifier
def test_it_learns_a_users_classes(name):
    assert sorted(fitted(name).classes) == sorted(TRAIN.classes)
    assert np.mean(predict(fitted(name), TEST.windows) == TEST.labels) > 0.85


@every_classifier
def test_probabilities_do_not_depend_on_the_batch(name):
    whole = fitted(name).predict_proba(TEST.windows)
    assert whole.sum(axis=1) == pytest.approx(1)
    assert fitted(name).predict_proba(TEST.windows[7:8]) == pytest.approx(whole[7:8], abs=2e-3)
    assert fitted(name).predict_proba(TEST.windows[:0]).shape == (0, 3)


@every_classifier
def test_blanks_and_wild_values_give_probabilities_and_the_input_is_left_alone(name):
    windows = TEST.windows[:3].copy()
    windows[0, 4, 0, 1], windows[1, 5], windows[2, 6, 0, 0] = np.nan, np.nan, 1e12
    windows.flags.writeable = False
    assert fitted(name).predict_proba(windows).sum(axis=1) == pytest.approx(1)


@every_classifier
def test_the_same_seed_gives_the_same_model(name):
    compile_from_now_on()  # Interpreted loops round differently, and the switch could fall between the two.
    assert np.array_equal(fit(name).predict_proba(TEST.windows), fitted(name).predict_proba(TEST.windows))


@every_classifier
def test_another_length_is_refused_unless_any_is_taken(name):
    short = TEST.windows[:2, :9]
    if fitted(name).window is None:
        assert fitted(name).predict_proba(short).shape == (2, 3)
    else:
        with pytest.raises(InputError, match="12 rows"):
            fitted(name).predict_proba(short)


@every_classifier
def test_it_takes_two_classes_and_short_windows_of_one_dependent_variable_in_subgroups(name):
    process = Process.given(5, 2, subgroup=4, phi=0.3)
    families = [Family("normal"), Family("variance", [8])]
    train, validation, test = (draw_dataset(process, families, 200, 3, seed) for seed in range(3))
    assert np.mean(predict(fit(name, process, train, validation), test.windows) == test.labels) > 0.75


@every_classifier
def test_an_unknown_setting_is_named(name):
    with pytest.raises(InputError, match=f"{name}.*'colour'"):
        make_classifier(name, PROCESS, colour="red")


@every_classifier
def test_a_loaded_model_is_the_saved_one(name, tmp_path):
    save_classifier(fitted(name), tmp_path)
    loaded = load_classifier(tmp_path, PROCESS)
    assert (loaded.classes, loaded.window) == (fitted(name).classes, fitted(name).window)
    assert np.array_equal(loaded.predict_proba(TEST.windows), fitted(name).predict_proba(TEST.windows))


LOAD_ALL = """
import json, sys
from pathlib import Path
import numpy as np
from assignable.classifiers.registry import load_classifier, predict
from assignable.process.model import Process

def refuse_pickle(event, arguments):
    assert event != "pickle.find_class" or loading is None, loading

root, named, loading = Path(sys.argv[1]), {}, None
sys.addaudithook(refuse_pickle)
for folder in (root / "models").iterdir():
    loading = folder.name
    classifier = load_classifier(folder, Process.load(root / "process.npz"))
    loading = None
    named[folder.name] = predict(classifier, np.load(root / "windows.npy")).tolist()
print(json.dumps([named, sorted({"tensorflow", "keras"} & set(sys.modules))]))
"""


def test_all_load_and_predict_without_pickle_or_tensorflow(tmp_path):
    for name in CLASSIFIERS:
        save_classifier(fitted(name), tmp_path / "models" / name)
    PROCESS.save(tmp_path / "process.npz")
    np.save(tmp_path / "windows.npy", TEST.windows[:20])
    output = subprocess.check_output([sys.executable, "-c", LOAD_ALL, tmp_path])
    named, heavy = json.loads(output)
    assert named == {name: predict(fitted(name), TEST.windows[:20]).tolist() for name in CLASSIFIERS}
    assert heavy == []
