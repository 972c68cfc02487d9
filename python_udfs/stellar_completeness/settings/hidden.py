"""URLs that may hold a key. Only the rest of one is shown, stored or written into SQL."""

from urllib.parse import urlsplit

from stellar_completeness.errors import UserError
from stellar_completeness.settings.host_limits import readable_places

ELLIPSIS = "/..."
# Path segments shorter than this are words such as "v1" or "pubnet", not keys.
SHORTEST_KEY = 8
_whole: dict[tuple[str, str], str] = {}


def hide(role: str, place: str) -> str:
    """The form of a place that is safe to show. This process can still `reveal` it."""
    shown = _shown(place)
    if not place.endswith(ELLIPSIS):
        _whole[role, shown] = place
    return shown


def reveal(role: str, shown: str) -> str:
    """On a database server, the whole URL is among those that `install-udfs --allow-read` was given."""
    if not shown.endswith(ELLIPSIS):
        return shown
    allowed = (place for place in readable_places() if _shown(place) == shown)
    if whole := _whole.get((role, shown)) or next(allowed, None):
        return whole
    raise UserError(
        f"Only the start of {shown} was kept, since the rest may hold a key. Give --{role} again."
    )


def _shown(place: str) -> str:
    if not place.lower().startswith(("http://", "https://", "rpc+")):
        return place
    try:
        parts = urlsplit(place)
    except ValueError:
        raise UserError("A URL has an invalid host. Percent-encode any password in it.") from None
    is_plain = not (parts.query or parts.fragment or "@" in place or parts.netloc.count(":") > 1)
    if is_plain and all(len(segment) < SHORTEST_KEY for segment in parts.path.split("/")):
        return place
    return (
        f"{parts.scheme}://{urlsplit('//' + place.partition('://')[2].rpartition('@')[2]).netloc}{ELLIPSIS}"
    )
