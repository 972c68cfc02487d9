"""One HTTP request, whose reply need not state its length."""

from typing import Any

import requests

from stellar_completeness.lake.remote.retry import Passing, TooLarge

TIMEOUT_SECONDS = 60

_FAILURES = {403: PermissionError, 404: FileNotFoundError}


def new_session() -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=128))
    return session


def ask(session: requests.Session, method: str, url: str, limit: int, document: Any = None) -> bytes:
    """The reply's body. A failure is an OSError."""
    try:
        with session.request(method, url, json=document, timeout=TIMEOUT_SECONDS, stream=True) as reply:
            return _body(reply, limit)
    except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError) as error:
        raise Passing(error) from None


def _body(reply: requests.Response, limit: int) -> bytes:
    status = f"HTTP {reply.status_code} {reply.reason}"
    if reply.status_code in (408, 429) or reply.status_code >= 500:
        delay = reply.headers.get("Retry-After", "")
        raise Passing(status, int(delay) if delay.isdecimal() else 0)
    if not reply.ok:
        raise _FAILURES.get(reply.status_code, OSError)(status)
    pieces, size = [], 0
    for piece in reply.iter_content(2**20):
        pieces.append(piece)
        if (size := size + len(piece)) > limit:
            raise TooLarge(f"the answer is above the limit of {limit} bytes")
    return b"".join(pieces)
