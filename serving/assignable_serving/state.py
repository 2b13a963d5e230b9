"""A stream's state as the client carries it: one opaque string, `origin.checksum.content`.

A string survives any client's JSON library unchanged. The checksum catches damage, not forgery: the content
is validated again by the model, and a client can only mislead itself.
"""

import base64
import hashlib
import zlib
from typing import Any

import orjson

from assignable.errors import InputError, StaleStateError

START_AGAIN = 'Send "state": null to start a new stream.'


def origin_of(source: str) -> str:
    """A tag that all workers of one service, and all champions that they serve in turn, have in common."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]


def pack(state: dict[str, Any], origin: str) -> str:
    content = base64.b64encode(orjson.dumps(state))
    return f"{origin}.{_checksum(origin, content)}.{content.decode()}"


def unpack(packed: str) -> tuple[dict[str, Any], str]:
    """The state, and the origin of the service that packed it."""
    try:
        origin, checksum, content = packed.split(".")
        if checksum == _checksum(origin, content.encode()):
            state = orjson.loads(base64.b64decode(content))
            if isinstance(state, dict):
                return state, origin
    except ValueError:
        pass
    raise InputError(f"The state is damaged, or is not one that /monitor returned. {START_AGAIN}")


def foreign_state() -> StaleStateError:
    return StaleStateError(f"The state was made by another model, on another service. {START_AGAIN}")


def _checksum(origin: str, content: bytes) -> str:
    return f"{zlib.crc32(content, zlib.crc32(origin.encode())):08x}"
