"""The raw key in a G... or C... address."""

from base64 import b32decode
from binascii import crc_hqx
from functools import lru_cache

STRKEY_LENGTH = 56


@lru_cache(maxsize=2**16)
def raw_key(strkey: str, version: int) -> bytes | None:
    """None unless this is the one way to write a key of this version."""
    try:
        decoded = b32decode(strkey) if len(strkey) == STRKEY_LENGTH and "=" not in strkey else b""
    except ValueError:
        return None
    is_sound = (
        decoded[:1] == bytes([version]) and crc_hqx(decoded[:-2], 0).to_bytes(2, "little") == decoded[-2:]
    )
    return decoded[1:-2] if is_sound else None
