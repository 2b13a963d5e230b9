import pytest

from assignable.cli.main import main
from assignable.workspace.folder import Workspace


def test_init_copies_the_file_and_keeps_the_options_and_comments(tmp_path, examples):
    folder, source = tmp_path / "Línea 4", examples / "tool_wear.csv"
    options = ["--baseline-rows", "20", "--columns", "ID2", "--arl0", "500", "--patterns", "shift,trend"]
    assert main(["init", str(folder), "--baseline", str(source), *options]) == 0
    params = Workspace.open(folder).params
    assert (params.name, params.data.baseline_rows, params.data.layout) == (
        "linea-4",
        20,
        {"columns": ["ID2"]},
    )
    assert (params.monitor.arl0, params.patterns) == (500, ["shift", "trend"])
    assert (folder / "data" / "tool_wear.csv").read_bytes() == source.read_bytes()
    assert (folder / "params.yaml").read_text().count("#") == (
        examples.parent / "params.yaml"
    ).read_text().count("#")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--baseline-rows", "51"], "has only 50 rows"),
        (["--columns", "ID3"], "ID3"),
        (["--arl0", "2"], "arl0"),
        (["--causes", "absent.csv"], "no file absent.csv"),
    ],
)
def test_a_refused_init_leaves_the_folder_as_it_was(tmp_path, examples, capsys, options, cause):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (tmp_path, tmp_path / "new"):
        assert main(["init", str(folder), "--baseline", str(examples / "tool_wear.csv"), *options]) == 2
        assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("name", ["params.yaml", "build", "models"])
def test_init_takes_over_nothing(tmp_path, examples, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["init", str(tmp_path), "--baseline", str(examples / "tool_wear.csv")]) == 2
    assert f"already has {name}" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine"
