"""XDR as SEP-51 JSON, which stellar-sdk writes."""

from typing import Any

from stellar_sdk import xdr


def readable(type_name: str, hex_digits: str | None) -> Any:
    """Bytes that the SDK cannot read are shown as they are, since they may be the very fault."""
    if hex_digits is None:
        return None
    try:
        return getattr(xdr, type_name).from_xdr_bytes(bytes.fromhex(hex_digits)).to_json_dict()
    except Exception:  # the SDK names no class for its many ways to fail
        return {"unreadable_xdr": hex_digits.lower()}
