"""The raw key in a G... or C... address."""

import re
from base64 import b32decode
from binascii import crc_hqx
from functools import lru_cache


@lru_cache(maxsize=2**16)
def raw_key(strkey: str, letter: str) -> bytes | None:
    """None unless this is the one way to write a 32-byte key of the kind that starts with `letter`."""
    if not re.fullmatch(f"{letter}[A-D][A-Z2-7]{{54}}", strkey):
        return None
    return b32decode(strkey)[1:-2] if is_strkey(strkey) else None


def is_strkey(text: str) -> bool:
    """Whether its checksum holds."""
    try:
        decoded = b32decode(text + "=" * (-len(text) % 8))
    except ValueError:
        return False
    return crc_hqx(decoded[:-2], 0).to_bytes(2, "little") == decoded[-2:]
