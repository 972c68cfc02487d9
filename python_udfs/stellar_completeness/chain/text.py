"""Free bytes from the chain, such as a text memo, as text that every engine can hold."""

import re

# Unicode's last 256 code points stand for single bytes.
FIRST_ESCAPE = 0x10FF00
# In an array, whose elements are joined by commas: a comma inside an element, and an element that is empty.
COMMA, EMPTY = chr(FIRST_ESCAPE + ord(",")), chr(FIRST_ESCAPE + 1)
NUL = chr(FIRST_ESCAPE)
ANY_ESCAPE = "[\U0010ff00-\U0010ffff]"
_ESCAPES = re.compile(ANY_ESCAPE)
_NEEDS_ESCAPE = re.compile("[\0\udc80-\udcff\U0010ff00-\U0010ffff]")


def lossless(raw: bytes) -> str:
    """The bytes as UTF-8, with an escape for each NUL, invalid byte and byte of a genuine escape."""
    return _NEEDS_ESCAPE.sub(_escapes, raw.decode(errors="surrogateescape"))


def raw_bytes(text: str) -> bytes:
    """The bytes that `lossless` was given."""
    pieces = zip(_ESCAPES.split(text), [*_ESCAPES.findall(text), ""], strict=True)
    return b"".join(
        plain.encode() + bytes(ord(it) - FIRST_ESCAPE for it in escape) for plain, escape in pieces
    )


def _escapes(found: re.Match[str]) -> str:
    return "".join(chr(FIRST_ESCAPE + byte) for byte in found[0].encode(errors="surrogateescape"))
