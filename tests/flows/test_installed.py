"""The package outside the checkout. Its dependencies are the ones already installed."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ("pyproject.toml", "README.md", "params.yaml", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config")


def test_init_and_run_from_a_git_url_and_from_a_wheel(site_at, prefect, tmp_path, examples):
    repository = site_at(tmp_path / "repository")
    for name in ("src", "flows", "serving"):
        shutil.copytree(ROOT / name, repository.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    (repository.root / ".dvc").mkdir()
    for name in SOURCE:
        shutil.copy(ROOT / name, repository.root / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), (*identity, "commit", "-m", "A copy")):
        repository.shell("git", *command)
    repository.shell("uv", "build", "--python", sys.executable, "--out-dir", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    for name, source in (("git", f"git+{repository.root.as_uri()}"), ("wheel", wheel)):
        repository.shell(
            "uv",
            "pip",
            "install",
            "--python",
            sys.executable,
            "--no-deps",
            "--target",
            tmp_path / name,
            source,
        )
    shutil.rmtree(repository.root)
    # The two installations are the same files, so one run stands for both.
    assert (
        subprocess.run(["diff", "-r", "-x", "*.dist-info", tmp_path / "git", tmp_path / "wheel"]).returncode
        == 0
    )

    site = site_at(tmp_path / "line", prefect | {"PYTHONPATH": str(tmp_path / "git")})
    where = site.shell(
        sys.executable, "-c", "import assignable_flows; print(assignable_flows.__file__)"
    ).stdout
    assert where.startswith(str(tmp_path / "git"))
    site.init(
        "--baseline", examples / "loading_error.csv", "--baseline-rows", 24, classifiers={"likelihood": {}}
    )
    site.run()
    first = site.read("reports/diagnosis/incidents.json")["incidents"][0]
    assert 39 <= first["alarm_row"] <= 42
    assert {variable["name"]: variable["direction"] for variable in first["variables"]} == {
        "ID1": "up",
        "ID2": "up",
    }
