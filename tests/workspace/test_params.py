import pytest

from assignable.cli.main import main
from assignable.workspace.create import edit_params
from assignable.workspace.params import load_params


def test_the_example_workspace_is_valid(examples):
    params = load_params(examples.parent / "params.yaml")
    assert (params.data.baseline, params.data.baseline_rows) == ("tool_wear.csv", 24)
    assert {"random_forest", "svc", "tsf", "cnn1d", "mcdcnn", "signed_cnn", "likelihood"} <= {
        *params.classifiers
    }


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("format", 3, "has format 3"),
        ("name", "a'; drop", "name: String should match"),
        ("seed", "abc", "seed: Input should be a valid integer, not 'abc'"),
        ("generate.window", 2, "generate.window"),
        ("generate.windw", 32, "no setting generate.windw. Did you mean window?"),
        ("data.baseline", "../other.csv", "data.baseline must be a relative path"),
        ("data.folder", "models", "data.folder"),
        ("data.folder", "absent", "no data folder"),
        ("data.given", {"mean": [0], "covariance": [[1]]}, "both `baseline` and `given`"),
        ("data.layout", {"colums": ["a"]}, "Unknown reader option 'colums'"),
        ("patterns", ["wobble"], "no pattern 'wobble'"),
        ("monitor.arl0", 1, "arl0 must be a number between"),
        ("monitor.name", "oracle", "no monitor 'oracle'"),
        ("classifiers", {"svm; touch x": {}}, "no classifier 'svm; touch x'"),
        ("classifiers", {}, "classifiers"),
        ("classifiers.svc", {"c": -1}, "svc: c: Input should be greater than 0"),
        ("encode", {"fourier": 10}, "no encoding 'fourier'"),
        ("execution.dask", "yes", "execution.dask"),
    ],
)
def test_a_bad_setting_is_one_message_and_starts_nothing(workspace, capsys, setting, value, cause):
    edit_params(workspace.root / "params.yaml", {setting: value})
    assert main(["run", str(workspace.root)]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not (workspace.state / "prefect").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no settings"), ("a: [", "not valid YAML"), ("a: 1\na: 2", "duplicate key")],
)
def test_a_broken_file_is_named(workspace, capsys, text, cause):
    (workspace.root / "params.yaml").write_text(text)
    assert main(["run", str(workspace.root)]) == 2
    assert cause in capsys.readouterr().err


def test_a_folder_that_is_no_workspace_is_left_alone(tmp_path, capsys):
    for command in ("run", "promote", "rollback", "history", "ui"):
        assert main([command, str(tmp_path)]) == 2
    assert capsys.readouterr().err.count("assignable init") == 4
    assert not list(tmp_path.iterdir())
