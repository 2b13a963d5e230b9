"""A promotion is an atomic replacement of the champion's file."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import count
from threading import Event, Semaphore

import numpy as np
import pandas as pd

import assignable
from assignable.classifiers.registry import make_classifier
from assignable.diagnoser.saved import CHAMPION
from assignable.simulation.dataset import default_families, draw_dataset
from tests.serving.support import running

CLIENTS, TURNS = 16, 60


def test_sixteen_clients_across_a_promotion(server, champion, challenger, wear):
    rows, warm, promoted = wear[:36].to_dict("records"), Semaphore(0), Event()
    batch = json.dumps({"rows": wear.to_dict("records")})
    expected = [model.diagnose(wear).to_dict()["incidents"] for model in (champion, challenger)]

    def act_as_client():
        """One stream, with a batch after every fourth row. Returns the models that answered, and when."""
        state, models, changes, since = None, [], [], 0
        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=120)) as connection:
            for turn in count():
                if turn == TURNS:
                    warm.release()
                if (since := since + promoted.is_set()) > TURNS:
                    break
                streaming = turn % 5 < 4
                body = json.dumps({"rows": [rows[len(models) % 36]], "state": state}) if streaming else batch
                # Now and then a new connection, which either worker may take.
                headers = {} if turn % 20 else {"Connection": "close"}
                connection.request("POST", "/monitor" if streaming else "/diagnose", body, headers)
                response = connection.getresponse()
                answer = json.loads(response.read())
                assert response.status == 200, answer
                if streaming:
                    assert answer["first_row"] == len(models) + 1
                    state = answer["state"]
                    changes += [len(models)] * answer["model_changed"]
                    models.append(answer["model"])
                else:
                    onsets = [incident["alarm_row"] for incident in answer["incidents"]]
                    assert onsets in [[incident["alarm_row"] for incident in found] for found in expected]
        return models, changes

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(act_as_client) for _ in range(CLIENTS)]
        try:
            # However the server shares its time, every client is in mid-stream at the promotion.
            for each in clients:
                each.add_done_callback(lambda _: warm.release())
            for _ in clients:
                warm.acquire()
            server.promote(challenger)
        finally:
            promoted.set()
    for models, changes in (each.result() for each in clients):
        before = models.count(champion.fingerprint)
        assert models == [champion.fingerprint] * before + [challenger.fingerprint] * (len(models) - before)
        assert changes == [before] and 0 < before < len(models)


def test_an_open_incident_outlives_a_promotion(server, client, challenger, wear):
    rows = wear.to_dict("records")
    before = client.post("/monitor", json={"rows": rows[:47]}).json()
    server.promote(challenger)
    after = client.post("/monitor", json={"rows": rows[47:], "state": before["state"]}).json()
    assert (after["model"], after["model_changed"], after["first_row"]) == (challenger.fingerprint, True, 48)
    assert "new model" in after["notes"][0]
    assert [incident["alarm_row"] for incident in after["incidents"]] == [before["incidents"][0]["alarm_row"]]
    np.testing.assert_allclose(after["scores"], challenger.diagnose(rows).score[47:])


def test_a_stream_goes_on_when_the_new_champion_drops_a_column(server, client, wear):
    rows = wear.to_dict("records")
    state = client.post("/monitor", json={"rows": rows[:30]}).json()["state"]
    server.promote(assignable.fit(wear[:24], columns=["ID2"]))
    answer = client.post("/monitor", json={"rows": rows[30:], "state": state}).json()
    assert (answer["variables"], answer["model_changed"], answer["first_row"]) == (["ID2"], True, 31)


def test_a_damaged_or_missing_champion_leaves_the_old_one_serving(server, client, champion, challenger):
    file = server.folder / CHAMPION
    assert client.get("/model").json()["fingerprint"] == champion.fingerprint
    for spoil, problem in ((lambda: file.write_bytes(b"half a file"), "damaged"), (file.unlink, "not exist")):
        spoil()
        model = client.get("/model").json()
        assert (model["fingerprint"], problem in model["problem"]) == (champion.fingerprint, True)
        assert "assignable_reload_failed 1" in client.get("/metrics").text
    server.promote(challenger)
    model = client.get("/model").json()
    assert (model["fingerprint"], model["problem"]) == (challenger.fingerprint, None)


def test_the_examples_follow_the_champion_and_work(server, client):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["d_1", "d_2"])
    for model in (
        assignable.fit(
            frame.assign(lot=np.arange(90) // 3, fixed=1.5), columns=["d_1", "d_2", "fixed"], subgroup="lot"
        ),
        assignable.fit(frame, subgroup="rows"),
    ):
        server.promote(model)
        paths = client.get("/docs.json").json()["paths"]
        for path in ("/diagnose", "/monitor", "/classify"):
            example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
            answer = client.post(path, json=example).json()
            shown = paths[path]["post"]["responses"]["200"]["content"]["application/json"]["example"]
            assert answer | {"state": None} == shown | {"state": None}
        assert paths["/diagnose"]["post"]["responses"]["200"]["content"]["application/json"]["example"][
            "incidents"
        ]


def test_a_trained_network_is_served_without_tensorflow(tmp_path, champion, wear):
    train, validation = (
        draw_dataset(champion.process, default_families(32), 160, 32, seed) for seed in (0, 1)
    )
    network = make_classifier("cnn1d", champion.process, epochs=1).fit(train, validation)
    champion.with_classifier(network).save(tmp_path / CHAMPION)
    for library in ("tensorflow", "keras", "mlflow", "prefect", "dvc"):
        (tmp_path / f"{library}.py").write_text("raise ImportError('not installed')")
    windows = wear[["ID1", "ID2"]].to_numpy()[None, 18:]
    with (
        running("assignable", folder=tmp_path, PYTHONPATH=str(tmp_path)) as server,
        server.client() as client,
    ):
        answer = client.post("/classify", json={"windows": windows.tolist()}).json()["windows"][0]
    assert abs(answer["confidence"] - network.predict_proba(windows[:, :, None]).max()) < 1e-6
