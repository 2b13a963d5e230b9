"""What predicts is stored as arrays or ONNX: it answers as its library does, and damage is refused."""

import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sktime.classification.interval_based import TimeSeriesForestClassifier

from assignable.arrays import load_arrays, save_arrays
from assignable.classifiers.forests import interval_features
from assignable.classifiers.registry import load_classifier, make_classifier, save_classifier
from assignable.classifiers.svc import Machine
from assignable.classifiers.trees import Trees
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import default_families, draw_dataset

PROCESS = Process.given([0, 0], np.eye(2))


def table(classes, seed):
    targets = np.arange(120) % classes
    return np.random.default_rng(seed).standard_normal((120, 20)) + targets[:, None] / 3, targets


@pytest.mark.parametrize("classes", [2, 3, 8])
def test_arrays_answer_as_the_libraries_do(classes):
    (train, targets), (fresh, _) = table(classes, 0), table(classes, 1)
    forest = RandomForestClassifier(7, random_state=0).fit(train, targets)
    assert Trees.of(forest.estimators_).votes(fresh) == pytest.approx(forest.predict_proba(fresh))

    forest = TimeSeriesForestClassifier(n_estimators=7, random_state=0).fit(train[:, None], targets)
    features = interval_features(fresh, np.concatenate(forest.intervals_))
    votes = Trees.of(forest.estimators_, features.shape[1] // 7).votes(features)
    assert votes == pytest.approx(forest.predict_proba(fresh[:, None]))

    scores = Machine.fit(train, targets, 8, None).scores(fresh)
    margins = SVC(C=8).fit(train, targets).decision_function(fresh)
    assert (scores[:, 1] if classes == 2 else scores) == pytest.approx(margins)


@pytest.mark.parametrize(
    ("name", "array", "damage"),
    [
        ("random_forest", "children", lambda children: children + 10**6),
        ("random_forest", "children", np.zeros_like),
        ("tsf", "intervals", lambda intervals: intervals[:1]),
        ("svc", "weights", lambda weights: weights[1:]),
        ("svc", "vectors", lambda vectors: vectors * np.nan),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(tmp_path, name, array, damage):
    data = draw_dataset(PROCESS, default_families(16), 64, 16)
    save_classifier(make_classifier(name, PROCESS).fit(data, data), tmp_path)
    (file,) = tmp_path.glob("*.npz")
    arrays = load_arrays(file)
    save_arrays(file, arrays | {array: damage(arrays[array])})
    with pytest.raises(InputError, match="damaged"):
        load_classifier(tmp_path, PROCESS)


def test_a_network_that_names_another_file_is_refused(tmp_path, monkeypatch):
    zipfile.ZipFile(Path(__file__).parents[1] / "released/model_1/onnx.assignable").extractall(tmp_path)
    folder, process = tmp_path / "classifier", Process.load(tmp_path / "process.npz")
    monkeypatch.chdir(folder)
    onnx.save(onnx.load("network.onnx"), "network.onnx", save_as_external_data=True, location="outside")
    with pytest.raises(InputError, match="outside the model"):
        load_classifier(folder, process)
    (folder / "network.onnx").write_bytes(b"no graph")
    with pytest.raises(InputError, match="damaged"):
        load_classifier(folder, process)
