"""Decode SDEX trades or token transfers to text fields with stellar-sdk's objects.

Usage: python -m benchmarks.peers.sdk_decode sdex|sep41_transfers INPUT.parquet
"""

import json
import sys
import time
from collections.abc import Iterator
from typing import Any

import pyarrow.parquet as pq
from stellar_sdk import Address, Asset, StrKey, scval, xdr

from benchmarks.peers.sdk_trades import trades

# An amount, and the row's ids as text.
Decoded = tuple[int, list[str]]


def asset_text(value: xdr.Asset) -> str:
    asset = Asset.from_xdr_object(value)
    return f"{asset.code}-{asset.issuer}" if asset.issuer else "native"


def sdex(row: dict[str, Any]) -> Iterator[Decoded]:
    for atom in trades(xdr.OperationResult.from_xdr_bytes(row["result_xdr"])):
        if isinstance(atom, xdr.ClaimLiquidityAtom):
            maker = atom.liquidity_pool_id.pool_id.hash.hex()
        else:
            maker = StrKey.encode_ed25519_public_key(atom.seller_id.account_id.ed25519.uint256)
        yield atom.amount_sold.int64, [asset_text(atom.asset_sold), asset_text(atom.asset_bought), maker]


def sep41_transfers(row: dict[str, Any]) -> Iterator[Decoded]:
    if scval.from_symbol(row["topics_xdr"][0]) == "transfer":
        data: Any = scval.to_native(row["data_xdr"])
        parties: list[Address] = [scval.from_address(topic) for topic in row["topics_xdr"][1:3]]
        yield data["amount"] if isinstance(data, dict) else data, [party.address for party in parties]


def main(source: str, file: str) -> None:
    decode = {"sdex": sdex, "sep41_transfers": sep41_transfers}[source]
    inputs = pq.read_table(file).to_pylist()
    started = time.perf_counter()
    rows = [decoded for row in inputs for decoded in decode(row)]
    counts = {"inputs": len(inputs), "rows": len(rows), "amount": sum(amount for amount, _ in rows)}
    counts["characters"] = sum(len(text) for _, texts in rows for text in texts)
    print(json.dumps({**counts, "microseconds": round(1e6 * (time.perf_counter() - started))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
