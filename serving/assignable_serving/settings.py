"""What an operator sets. BentoML's workers are new processes, so settings travel in the environment."""

import ipaddress
import os
from pathlib import Path

from assignable.errors import InputError

MODEL = "ASSIGNABLE_MODEL"
TOKEN = "ASSIGNABLE_TOKEN"
WORKERS = "ASSIGNABLE_WORKERS"

SERVICE = "assignable_serving.service:Assignable"
LOOPBACK = "127.0.0.1"
BUNDLED_MODEL = "model.assignable"

MEGABYTE = 2**20
JSON_LIMIT = 32 * MEGABYTE
UPLOAD_LIMIT = 128 * MEGABYTE


def model_path() -> Path:
    """The model file or workspace to serve; in a Bento, the model that lies beside the code."""
    return Path(os.environ.get(MODEL) or bundled_path())


def bundled_path() -> Path:
    return Path(__file__).parents[1] / BUNDLED_MODEL


def is_bundled() -> bool:
    return not os.environ.get(MODEL)


def token() -> str | None:
    return os.environ.get(TOKEN, "").strip() or None


def workers() -> int:
    text = os.environ.get(WORKERS) or "1"
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{WORKERS} must be a whole number of at least 1, not {text!r}.")
    return int(text)


def is_loopback(host: str) -> bool:
    """Whether a host name or an address can only mean this machine."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
