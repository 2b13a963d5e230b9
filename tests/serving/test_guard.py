"""The guard, around a stand-in application. Connections are described, never made."""

import asyncio

import orjson
import pytest
from assignable_serving import settings
from assignable_serving.guard import Guard
from starlette.requests import Request
from starlette.responses import JSONResponse

HERE, ELSEWHERE = "127.0.0.1", "192.0.2.7"


async def measure_body(scope, receive, send):
    await JSONResponse({"size": len(await Request(scope, receive).body())})(scope, receive, send)


def ask(path="/diagnose", token=None, client=HERE, server=HERE, chunks=(b"",), **headers):
    headers = {"host": "localhost:3000"} | {name.replace("_", "-"): text for name, text in headers.items()}
    scope = {
        "type": "http",
        "method": "POST",
        "path": path,
        "client": (client, 50000),
        "server": (server, 3000),
        "headers": [(name.encode(), text.encode()) for name, text in headers.items()],
    }
    unread, sent = list(chunks), []

    async def receive():
        return {"type": "http.request", "body": unread.pop(0), "more_body": bool(unread)}

    async def send(message):
        sent.append(message)

    asyncio.run(Guard(measure_body, ["/diagnose", "/report", "/metrics"], token)(scope, receive, send))
    return sent[0]["status"], orjson.loads(sent[1]["body"]) | {"unread": len(unread)}


@pytest.mark.parametrize(
    "connection",
    [
        {},
        {"host": "127.0.0.1"},
        {"host": "[::1]:80", "client": "::1", "server": "::1"},
        {"origin": "http://localhost:3000"},
    ],
)
def test_without_a_token_this_machine_is_served(connection):
    assert ask(**connection)[0] == 200


@pytest.mark.parametrize(
    "connection",
    [
        {"client": ELSEWHERE},
        {"server": ELSEWHERE},
        {"host": "plant.example:3000"},
        {"host": "localhost.example"},
        {"origin": "https://plant.example"},
        {"origin": "null"},
    ],
)
def test_without_a_token_nobody_else_is_served(connection):
    status, answer = ask(**connection)
    assert status == 403
    assert settings.TOKEN in answer["error"]


@pytest.mark.parametrize("path", ["/diagnose", "/report", "/metrics", "/no-such-path"])
@pytest.mark.parametrize(
    "given", ["", "Bearer", "Bearer wrong", "Basic s3cret", "Bearer s3cret2", "Bearer é"]
)
def test_a_token_is_required_even_from_this_machine(path, given):
    assert ask(path, token="s3cret", authorization=given)[0] == 401


@pytest.mark.parametrize("token", ["s3cret", "mot-de-passé"])
def test_the_token_opens_the_service_to_others(token):
    assert ask(token=token, client=ELSEWHERE, host="plant.example", authorization=f"bearer {token}")[0] == 200


def test_health_and_the_empty_page_need_no_token():
    assert ask("/readyz", client=ELSEWHERE)[0] == 200
    assert ask("/", token="s3cret", client=ELSEWHERE)[0] == 200


def test_an_unknown_path_never_reaches_the_application():
    assert ask("/made-up")[0] == 404


def test_a_stated_length_past_the_limit_is_refused_unread():
    status, answer = ask(content_length=str(settings.JSON_LIMIT + 1))
    assert (status, answer["unread"]) == (413, 1)
    assert "32 MB" in answer["error"]


def test_a_chunked_body_is_counted():
    megabytes = [bytes(settings.MEGABYTE)] * 40
    assert ask(chunks=megabytes[:32]) == (200, {"size": settings.JSON_LIMIT, "unread": 0})
    status, answer = ask(chunks=megabytes)
    assert (status, answer["unread"]) == (413, 7)
    assert ask("/report", chunks=megabytes)[0] == 200
