"""Tells the events of a Stellar Asset Contract from those of a contract that imitates one."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from stellar_completeness.chain.strkeys import raw_key

ENVELOPE_TYPE_CONTRACT_ID, PREIMAGE_FROM_ASSET = (8).to_bytes(4), (1).to_bytes(4)
NATIVE, ALPHANUM_4, ALPHANUM_12 = (kind.to_bytes(4) for kind in range(3))
ED25519 = bytes(4)


class AssetContract(NamedTuple):
    contract_id: bytes
    issuer: bytes | None  # an AccountID


@lru_cache(maxsize=2**16)
def asset_contract(name: bytes, passphrase: str) -> AssetContract | None:
    """The contract of the asset `native` or `CODE:ISSUER`. Its id follows from the asset and the network."""
    code, _, strkey = name.partition(b":")
    if name == b"native":
        asset, issuer = NATIVE, None
    elif 0 < len(code) <= 12 and (key := raw_key(strkey.decode("latin-1"), "G")):
        kind, size = (ALPHANUM_4, 4) if len(code) <= 4 else (ALPHANUM_12, 12)
        issuer = ED25519 + key
        asset = kind + code.ljust(size, b"\0") + issuer
    else:
        return None
    preimage = ENVELOPE_TYPE_CONTRACT_ID + sha256(passphrase.encode()).digest() + PREIMAGE_FROM_ASSET + asset
    return AssetContract(sha256(preimage).digest(), issuer)
