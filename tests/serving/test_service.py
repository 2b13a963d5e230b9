"""The endpoint, over HTTP."""

import json
import subprocess

import bentoml
import numpy as np
import psutil
import pytest
from assignable_serving import settings
from assignable_serving.state import pack, unpack

from assignable.cli.main import main
from tests.serving.support import BIN

ROW = {"ID1": 7.942, "ID2": 7.9424}


def test_diagnose_answers_as_the_command_does(client, server, wear, examples, capsys):
    assert main(["diagnose", str(examples / "tool_wear.csv"), "--model", str(server.folder), "--json"]) == 0
    answer = client.post("/diagnose", json={"rows": wear.to_dict("records")}).json()
    assert answer == json.loads(capsys.readouterr().out)
    assert {(v["name"], v["direction"]) for v in answer["incidents"][0]["variables"]} == {
        ("ID1", "down"),
        ("ID2", "down"),
    }


def test_a_large_body_gets_the_same_answer_as_the_library(client, champion, wear):
    rows = wear.to_dict("records") * 100
    assert client.post("/diagnose", json={"rows": rows}).json() == champion.diagnose(rows).to_dict()


def test_bentomls_own_client_works(server, wear):
    with bentoml.SyncHTTPClient(server.url) as client:
        assert client.diagnose(rows=wear.to_dict("records"))["in_control"] is False


@pytest.mark.parametrize("piece", [1, 7, 64])
def test_a_stream_in_pieces_gives_the_batch_result(server, champion, wear, piece):
    rows = wear.to_dict("records") + wear[:36].to_dict("records") * 3 + wear.to_dict("records")
    rows[10] = {"ID1": None, "ID2": None}
    state, scores, alarms, incidents = None, [], [], {}
    # A new connection each time, so that the workers take turns.
    with server.client(headers={"Connection": "close"}) as client:
        for start in range(0, len(rows), piece):
            answer = client.post(
                "/monitor", json={"rows": rows[start : start + piece], "state": state}
            ).json()
            assert answer["first_row"] == start + 1
            state, scores, alarms = answer["state"], scores + answer["scores"], alarms + answer["alarms"]
            incidents |= {incident["alarm_row"]: incident for incident in answer["incidents"]}
        batch = client.post("/diagnose", json={"rows": rows}).json()["incidents"]
    whole = champion.diagnose(rows)
    assert len(batch) >= 2
    assert list(incidents.values()) == batch
    assert alarms == whole.alarm.tolist()
    np.testing.assert_allclose(np.array(scores, dtype=float), whole.score, rtol=1e-9)


def test_a_state_is_validated_beyond_its_checksum(client):
    state, origin = unpack(client.post("/monitor", json={"rows": [ROW]}).json()["state"])
    for change in ({"rows": -1}, {"state": {}}, {"values": 3}):
        response = client.post("/monitor", json={"rows": [ROW], "state": pack(state | change, origin)})
        assert (response.status_code, "state" in response.json()["error"]) == (400, True)


def test_a_state_of_another_services_model_is_refused(client, challenger):
    stream = challenger.stream()
    stream.update(ROW)
    response = client.post("/monitor", json={"rows": [ROW], "state": pack(stream.state(), "elsewhere")})
    assert (response.status_code, "another model" in response.json()["error"]) == (409, True)


def test_classify_answers_as_the_library_does(client, champion, wear):
    values = wear[["ID1", "ID2"]].to_numpy()
    windows = np.stack([values[:20], values[30:]])
    answer = client.post("/classify", json={"windows": windows.tolist()}).json()["windows"]
    assert [window["pattern"] for window in answer] == ["normal", champion.classify(windows)["pattern"][1]]
    assert (answer[0]["variable"], answer[1]["variable"] in ("ID1", "ID2")) == (None, True)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/diagnose", '{"rows": [{"ID1": 7.9}]}', "no column 'ID2'"),
        ("/diagnose", '{"rows": [{"ID1": 7.9, "ID2": 7.9}, {"ID1": 7.9, "ID2": NaN}]}', "rows #2, ID2"),
        ("/diagnose", '{"rows": [{"ID1": -Infinity, "ID2": 7.9}]}', "finite"),
        ("/diagnose", '{"rows": [{"ID1": 1e999, "ID2": 7.9}]}', "finite"),
        ("/diagnose", '{"rows": [{"ID1": 1%s, "ID2": 7.9}]}' % ("0" * 400), "finite"),
        ("/diagnose", '{"rows": [{"ID1": "inf", "ID2": 7.9}]}', "ID1"),
        ("/diagnose", '{"rows": [{"ID1": "broken", "ID2": 7.9}]}', "ID1"),
        ("/diagnose", '{"rows": [{"ID1": true, "ID2": 7.9}]}', "ID1"),
        ("/diagnose", '{"rows": [{"ID1": [7.9], "ID2": 7.9}]}', "rows #1, ID1"),
        ("/diagnose", '{"rows": [{"ID1": null, "ID2": null}]}', "every value is blank"),
        ("/diagnose", '{"rows": [[7.9, 7.9]]}', "rows #1: Input should be an object"),
        ("/diagnose", '{"rows": []}', "at least 1"),
        ("/diagnose", '{"rows": "examples/tool_wear.csv"}', "array"),
        ("/diagnose", '{"rows": [{"ID1": 7.9, "ID2": 7.9}], "arl0": 100}', "arl0"),
        ("/diagnose", "{}", "rows: Field required"),
        ("/diagnose", "", "Invalid JSON"),
        ("/diagnose", b"\xff\xfe{", "Invalid JSON"),
        ("/diagnose", "[" * 100_000, "Invalid JSON"),
        ("/monitor", '{"rows": [{"ID2": 7.9}]}', "no column 'ID1'"),
        ("/monitor", '{"rows": [{"ID1": 7.9, "ID2": 7.9}], "state": "abc"}', "damaged"),
        ("/monitor", '{"rows": [{"ID1": 7.9, "ID2": 7.9}], "state": {}}', "state"),
        ("/classify", '{"windows": [[[7.9, 7.9, 7.9]]]}', "shape"),
        ("/classify", '{"windows": [[[7.9, 7.9]], [[7.9, 7.9], [7.9, 7.9]]]}', "one length"),
        ("/classify", '{"windows": [[[7.9, NaN]]]}', "finite"),
        ("/classify", '{"windows": [[7.9, 7.9]]}', "array"),
        ("/report?name=a.csv", "ID1\n7.9\n", "no column 'ID2'"),
        ("/report?name=a.csv", "", "empty"),
        ("/report?baseline_rows=9", "ID1\n7.9\n7.8\n", "only 2 rows"),
        ("/report?baseline_rows=0", "ID1\n7.9\n", "baseline_rows"),
        ("/report?arl0=100", "ID1\n7.9\n", "need baseline_rows"),
        ("/report?decimal=x", "ID1\n7.9\n", "decimal"),
        ("/report?colour=red", "ID1\n7.9\n", "colour"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_gets_a_400_that_names_the_cause(client, path, body, cause):
    response = client.post(path, content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize("path", ["/diagnose", "/monitor", "/classify"])
def test_an_absurd_reading_is_answered_in_strict_json(client, path):
    values = [[7.942, 7.942]] * 5 + [[1.7e308, -1.7e308]] * 5
    rows = [dict(zip(ROW, row, strict=True)) for row in values]
    response = client.post(path, json={"windows": [values]} if path == "/classify" else {"rows": rows})
    assert response.status_code < 500
    json.loads(response.text, parse_constant=pytest.fail)


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "multipart/form-data", "text/plain"])
def test_the_body_is_json_whatever_its_type_says(client, kind):
    assert (
        client.post("/diagnose", content=json.dumps({"rows": [ROW]}), headers={"Content-Type": kind}).json()[
            "rows"
        ]
        == 1
    )


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_gets_a_413(client, chunked):
    body = bytes(settings.JSON_LIMIT + 1)
    assert client.post("/diagnose", content=iter([body]) if chunked else body).status_code == 413


def test_model_health_and_metrics(client, champion):
    assert client.get("/model").json().items() >= champion.describe().items()
    assert [client.get(path).status_code for path in ("/livez", "/readyz", "/made-up")] == [200, 200, 404]

    def rows_judged():
        lines = client.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith("assignable_rows_total"))

    before = rows_judged()
    client.post("/diagnose", json={"rows": [ROW] * 3})
    assert rows_judged() == before + 3
    metrics = client.get("/metrics").text
    assert f'assignable_model_info{{fingerprint="{champion.fingerprint}"}} 1' in metrics
    assert 'endpoint="/diagnose"' in metrics
    assert "made-up" not in metrics


def test_it_listens_on_this_machine_only(server):
    processes = psutil.Process(server.process.pid).children(recursive=True)
    sockets = [one for process in processes for one in process.net_connections() if one.status == "LISTEN"]
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}


def test_schemathesis_finds_no_fault(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        BIN / "schemathesis",
        "run",
        f"{server.url}/docs.json",
        "--url",
        server.url,
        "--checks",
        checks,
    ]
    options = ["--max-examples", "60", "--seed", "1", "--phases", "examples,coverage,fuzzing"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "Tested: 8" in run.stdout
    assert "Traceback" not in server.log
