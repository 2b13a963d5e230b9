"""Finding out whether a server that was just started is up."""

from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit


def answers(url: str) -> bool:
    """Whether a server on this machine answers at `url`. Unlike urllib, this loads no certificates."""
    address = urlsplit(url)
    try:
        with closing(HTTPConnection(address.netloc, timeout=5)) as connection:
            connection.request("GET", address.path or "/")
            return connection.getresponse().status < 400
    except OSError, HTTPException:
        return False
