"""Dask, and the arrangement of infra/compose.yaml as plain processes."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from assignable_flows.server import free_port
from ruamel.yaml import YAML

INFRA = Path(__file__).parents[2] / "infra"
SECRETS = {"POSTGRES_PASSWORD": "for-a-test", "ASSIGNABLE_TOKEN": "a-token-for-a-test-and-nothing-else"}


def test_a_dask_scheduler_with_two_workers_gives_the_same_metrics(
    finished, site_at, prefect, tmp_path, examples
):
    site, port = site_at(tmp_path / "line", prefect), free_port()
    address = f"tcp://127.0.0.1:{port}"
    site.init("--baseline", examples / "tool_wear.csv", "--baseline-rows", 24)
    site.set({"execution.dask": address})
    cluster = site_at(tmp_path / "cluster")
    cluster.root.mkdir()
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    worker = ("dask", "worker", address, "--nthreads", 1, "--no-nanny", *local)
    with (
        cluster.background("dask", "scheduler", "--port", port, *local),
        cluster.background(*worker),
        cluster.background(*worker),
    ):
        from distributed import Client

        with Client(address, timeout=600) as client:
            # A worker that came late would find the work done.
            client.wait_for_workers(2, timeout=600)
            site.run()
            executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(executed) == 2 and min(executed.values()) > 0
    assert site.scores == finished.scores


def test_the_image_recipe_copies_what_exists_and_no_port_is_open_to_others():
    recipe, allowed = (
        (INFRA / "Dockerfile").read_text(),
        (INFRA / "Dockerfile.dockerignore").read_text().split(),
    )
    copied = [
        name for line in re.findall(r"^COPY (?!--from)(.*)", recipe, re.M) for name in line.split()[:-1]
    ]
    assert len(copied) > 5
    for name in copied:
        assert (INFRA.parent / name).exists() and f"!{name}" in allowed
    services = YAML(typ="safe").load(INFRA / "compose.yaml")["services"]
    assert sum("build" in service for service in services.values()) == 1, "builds of one tag collide"
    assert {port.split(":")[0] for service in services.values() for port in service.get("ports", ())} == {
        "127.0.0.1"
    }


def test_compose_accepts_the_file_and_insists_on_secrets(tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not on PATH")
    command = [
        "docker-compose",
        "--file",
        INFRA / "compose.yaml",
        "--env-file",
        INFRA / "env.example",
        "config",
    ]
    settings = {"PATH": os.environ["PATH"], "WORKSPACE": str(tmp_path), "WORKSPACE_NAME": "line"}
    assert subprocess.run(command, env=settings, capture_output=True).returncode
    done = subprocess.run(command, env=settings | SECRETS, capture_output=True, check=True)
    assert set(YAML(typ="safe").load(done.stdout)["services"]) == {
        "postgres",
        "mlflow",
        "prefect",
        "worker",
        "bento",
    }


@contextmanager
def postgres(site, port):
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if not programs:
        pytest.skip("Debian's PostgreSQL is not installed")
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    as_owner = (
        ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] if os.geteuid() == 0 else []
    )
    with tempfile.TemporaryDirectory() as name:
        site, password = replace(site, root=Path(name) / "home"), Path(name) / "password"
        site.root.mkdir()
        password.write_text(SECRETS["POSTGRES_PASSWORD"])
        for path in (name, site.root, password) if as_owner else ():
            shutil.chown(path, "postgres")
        options = (
            "--username=assignable",
            "--auth=scram-sha-256",
            f"--pwfile={password}",
            "--no-sync",
            "-EUTF8",
        )
        site.shell(*as_owner, programs[-1] / "initdb", "data", *options)
        server = (programs[-1] / "postgres", "-Ddata", "-F", "-h127.0.0.1", f"-p{port}", f"-k{name}")
        with site.background(*as_owner, *server) as said:
            site.until(lambda: "ready to accept" in said())
            url = f"postgresql://assignable:{SECRETS['POSTGRES_PASSWORD']}@127.0.0.1:{port}"
            site.shell(programs[-1] / "psql", f"{url}/postgres", "--file", INFRA / "databases.sql")
            yield (
                lambda database, sql: (
                    site.shell(programs[-1] / "psql", f"{url}/{database}", "-Atc", sql).stdout
                )
            )


def local_services(workspace, folder, ports):
    """compose.yaml with loopback, free ports and folders in place of its hosts, ports and volumes."""
    values = SECRETS | {"WORKSPACE_NAME": "roller-head"}
    text = re.sub(
        r"\$\{(\w+)[^}]*\}", lambda m: values.get(m[1], "unused"), (INFRA / "compose.yaml").read_text()
    )
    text = re.sub(r"0\.0\.0\.0|\b(postgres|mlflow|prefect)(?=:\d{4})", "127.0.0.1", text)
    text = re.sub(r"\b(5432|5000|4200|3000)\b", lambda m: str(ports[m[1]]), text)
    places = {"/workspace": workspace, "/artifacts": folder / "artifacts", "/home/assignable": folder}
    return YAML(typ="safe").load(re.sub("|".join(places), lambda m: str(places[m[0]]), text))["services"]


def test_the_compose_arrangement_as_plain_processes(copied, tmp_path, examples):
    ports = {port: free_port() for port in ("5432", "5000", "4200", "3000")}
    services = local_services(copied.root, tmp_path, ports)
    image = dict(
        re.findall(
            r'(\w*(?:TRACK|TELEMETRY|ANALYTICS|CATALOG)\w*)="?(\w*)', (INFRA / "Dockerfile").read_text()
        )
    )
    image["PREFECT_HOME"] = str(tmp_path / "prefect-home")
    copied.set({"monitor.arl0": 300})
    with ExitStack() as stack:
        ask = stack.enter_context(postgres(copied, ports["5432"]))

        def start(name):
            home = replace(copied, root=tmp_path / name, settings=image | services[name]["environment"])
            home.root.mkdir()
            return stack.enter_context(home.background(*shlex.split(services[name]["command"])))

        for name, said in {name: start(name) for name in ("mlflow", "prefect", "bento")}.items():
            copied.until_up(services[name]["healthcheck"]["test"][-1], said)
        worker = start("worker")
        copied.until(lambda: worker() is not None and ask("prefect", "SELECT name FROM work_pool"), pause=0.5)

        shared = replace(copied, settings=image | services["worker"]["environment"])
        shared.assignable("schedule", "--cron", "0 0 29 2 *", "--pool", "assignable")
        api, deployment = (
            shared.settings["PREFECT_API_URL"],
            ask("prefect", "SELECT id FROM deployment").strip(),
        )
        run = shared.post(f"{api}/deployments/{deployment}/create_flow_run", {})["id"]
        ended = f"SELECT state_type FROM flow_run WHERE id = '{run}' AND end_time IS NOT NULL"
        assert copied.until(lambda: ask("prefect", ended), pause=1).strip() == "COMPLETED", worker()

        assert (
            ask("mlflow", "SELECT name, alias FROM registered_model_aliases").strip()
            == "roller-head|champion"
        )
        rows = pd.read_csv(examples / "tool_wear.csv")[["ID1", "ID2"]]
        with shared.mlflow() as mlflow:
            assert mlflow.pyfunc.load_model("models:/roller-head@champion").predict(rows)["alarm"].iloc[-1]
        url, token = (
            f"http://127.0.0.1:{ports['3000']}/diagnose",
            {"Authorization": f"Bearer {SECRETS['ASSIGNABLE_TOKEN']}"},
        )
        copied.until(lambda: shared.post(url, {"rows": rows.to_dict("records")}, token)["arl0"] == 300)
