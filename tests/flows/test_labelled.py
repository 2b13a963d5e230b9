"""A user's own labelled windows."""

import numpy as np
import pandas as pd

import assignable
from assignable.workspace.params import load_params


def test_synthetic_control_through_the_pipeline(site_at, prefect, tmp_path, shared_data):
    site, folder = site_at(tmp_path / "shapes", prefect), shared_data / "synthetic_control"
    site.assignable(
        "init", ".", "--windows", folder / "ucr_train.csv", "--test-windows", folder / "ucr_test.csv"
    )
    assert "rocket" in load_params(site.root / "params.yaml").classifiers
    site.set({"classifiers": {"rocket": {}, "svc": {"encoding": "values"}, "tsf": {"min_interval": 1}}})
    site.run()
    test = pd.read_csv(folder / "ucr_test.csv")
    named = assignable.load(site.root).classify(test.drop(columns="label").to_numpy()[:, :, None])
    assert np.mean(named["pattern"] == test["label"]) >= 0.993
    assert list(site.read("reports/leaderboard.json")["left_out"]) == ["tsf"]


def test_confirmed_incidents_join_simulated_windows_of_a_given_process(site_at, prefect, tmp_path, examples):
    """The network also shows that TensorFlow stays quiet and that its learning curves reach MLflow."""
    site, rng = site_at(tmp_path / "mixed", prefect), np.random.default_rng(0)
    (tmp_path / "causes.csv").write_text("pattern,cause\nshift,a new batch of bar stock\n")
    site.init(
        "--baseline", examples / "tool_wear.csv", "--causes", tmp_path / "causes.csv", "--patterns", "shift"
    )
    given = {"names": ["a", "b"], "mean": [10, 20], "covariance": [[1, 0], [0, 1]]}
    site.set({"data.baseline": None, "data.given": given, "data.measurements": "today.csv"})
    site.set({"classifiers": {"signed_cnn": {"epochs": 6}, "likelihood": {}}})

    def bumps(count):
        return [10, 20] + rng.standard_normal((count, 20, 2)) + 5 * np.hanning(20)[:, None] * [1, 0]

    label = "Späne $\\bad$ <b>"
    table = pd.DataFrame(bumps(30).reshape(-1, 2), columns=["a", "b"])
    table.assign(window=np.arange(600) // 20, label=label).to_csv(
        site.root / "data/incidents/may.csv", index=False
    )
    today = [10, 20] + rng.standard_normal((60, 2)) + 3 * (np.arange(60) >= 30)[:, None]
    pd.DataFrame(today, columns=["a", "b"]).to_csv(site.root / "data/today.csv", index=False)

    printed = site.assignable("run")
    assert "tensorflow" not in (printed.stdout + printed.stderr).lower()
    champion = assignable.load(site.root)
    assert (set(champion.classifier.classes), champion.classifier.window) == ({label, "normal", "shift"}, 20)
    assert np.mean(champion.classify(bumps(50))["pattern"] == label) > 0.9
    assert site.read("reports/diagnosis/incidents.json")["incidents"][-1]["likely_causes"] == [
        "a new batch of bar stock"
    ]
    with site.mlflow() as mlflow:
        (run,) = mlflow.search_runs(
            None, "attributes.run_name = 'signed_cnn'", search_all_experiments=True
        ).run_id
        assert len(mlflow.MlflowClient().get_metric_history(run, "epoch_val_loss")) == 6
