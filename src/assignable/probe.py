"""Finding out whether a server that was just started is up."""

import urllib.request


def answers(url: str) -> bool:
    """Whether a server on this machine answers at `url`."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False
