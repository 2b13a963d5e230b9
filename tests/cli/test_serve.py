import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import assignable
from assignable.cli.main import main
from tests.serving.support import running


@pytest.fixture(scope="module")
def model(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("serve") / "wear.assignable"
    assignable.fit(examples / "tool_wear.csv", arl0=50).save(path)
    return str(path)


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("ASSIGNABLE_TOKEN", raising=False)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7"])
@pytest.mark.parametrize("token", ["", "  "])
def test_another_address_needs_a_token(host, token, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("ASSIGNABLE_TOKEN", token)
    # With no model to serve, nothing could listen there even if the check were lost.
    assert main(["serve", str(tmp_path), "--host", host]) == 2
    assert "ASSIGNABLE_TOKEN" in capsys.readouterr().err


def test_a_folder_without_a_champion(tmp_path, capsys):
    assert main(["serve", str(tmp_path)]) == 2
    assert "no champion" in capsys.readouterr().err


def test_a_port_in_use(model, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", model, "--port", str(taken.getsockname()[1])]) == 2
    assert "in use" in capsys.readouterr().err


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_it_names_its_address_and_leaves_no_worker_behind(model, stop, status, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [Path(sys.executable).with_name("assignable"), "serve", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            first_line = process.stdout.readline()
        finally:
            process.send_signal(stop)
        # The workers share these pipes, so the pipes end only when the workers have.
        output = "".join(process.communicate(timeout=60))
    assert first_line.startswith("Serving on http://127.0.0.1:")
    assert (process.returncode, "Traceback" in output) == (status, False)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(first_line.rpartition(":")[2])))


def test_it_serves_without_fcntl_and_without_a_place_for_compiled_code(model, tmp_path):
    """As on Windows, and in a container with a read-only file system."""
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['fcntl'] = None")
    (tmp_path / "file").touch()
    settings = {
        "PYTHONPATH": str(tmp_path),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    with running("assignable", model, folder=tmp_path, **settings) as server, server.client() as client:
        assert client.get("/model").json()["arl0"] == 50
