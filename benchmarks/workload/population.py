"""The accounts, assets and contracts of a workload, and random draws from them."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from stellar_sdk import Asset, Network, StrKey

from benchmarks.workload.templates import Integers, Matrix, Xdr, opaque, pack

CURATED_CONTRACTS = (
    Path(__file__).parents[2] / "python_udfs/stellar_completeness/decoders/curated_contracts.csv"
)
NATIVE, SHORT_CODE, LONG_CODE = 0, 1, 2
WATCHED_TOKENS = 39


@dataclass(frozen=True)
class Keys:
    raw: Matrix
    text: pa.Array

    @classmethod
    def of(cls, raw: Matrix, encode: Callable[[bytes], str]) -> "Keys":
        return cls(raw, pa.array([encode(key.tobytes()) for key in raw], pa.string()))

    def take(self, rows: Integers) -> "Keys":
        return Keys(self.raw[rows], self.text.take(rows))


@dataclass(frozen=True)
class Assets:
    xdr: Matrix
    text: pa.Array
    topic: Matrix
    contract: Keys

    def take(self, rows: Integers) -> "Assets":
        return Assets(self.xdr[rows], self.text.take(rows), self.topic[rows], self.contract.take(rows))


def curated(source: str, role: str) -> Keys:
    with CURATED_CONTRACTS.open() as file:
        ids = [r["contract_id"] for r in csv.DictReader(file) if (r["source"], r["role"]) == (source, role)]
    return _contracts(sorted(ids))


def _contracts_of(assets: list[Asset]) -> Keys:
    return _contracts([asset.contract_id(Network.PUBLIC_NETWORK_PASSPHRASE) for asset in assets])


def _contracts(ids: list[str]) -> Keys:
    raw = np.frombuffer(b"".join(map(StrKey.decode_contract, ids)), np.uint8)
    return Keys.of(raw.reshape(-1, 32), StrKey.encode_contract)


class Population:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.accounts = Keys.of(self.noise(100_000, 32), StrKey.encode_ed25519_public_key)
        self.classic_pools = Keys.of(self.noise(5_000, 32), bytes.hex)
        self.classic_pool_addresses = Keys.of(self.classic_pools.raw, StrKey.encode_liquidity_pool).text
        self.unowned_contracts = Keys.of(self.noise(500, 32), StrKey.encode_contract)
        self.soroswap_pairs = Keys.of(self.noise(100, 32), StrKey.encode_contract)
        self.soroswap_router = curated("soroswap-router", "router")
        self.aquarius_pools = curated("aquarius", "pool")
        self.phoenix_pools = curated("phoenix", "pool")
        native_contract = _contracts_of([Asset.native()])
        self.assets = {
            NATIVE: Assets(
                pack(1, 0), pa.array(["native"]), pack(1, (14, opaque(b"native"))), native_contract
            ),
            SHORT_CODE: self._issue(SHORT_CODE, letters=4),
            LONG_CODE: self._issue(LONG_CODE, letters=7),
        }
        # The most used assets are the tokens that the indexer watches.
        self.watched_tokens = self.assets[SHORT_CODE].contract.take(np.arange(WATCHED_TOKENS))

    def noise(self, rows: int, width: int) -> Matrix:
        return np.frombuffer(self.random.bytes(rows * width), np.uint8).reshape(rows, width)

    def _issue(self, asset_type: int, letters: int, count: int = 1_000) -> Assets:
        codes = self.random.integers(ord("A"), ord("Z") + 1, (count, letters), np.uint8)
        issuers = self.accounts.take(self.random.integers(0, len(self.accounts.raw), count))
        names = [f"{c.tobytes().decode()}:{i}" for c, i in zip(codes, issuers.text.to_pylist(), strict=True)]
        topics = np.frombuffer("".join(names).encode(), np.uint8).reshape(count, -1)
        return Assets(
            xdr=pack(count, (asset_type, codes, bytes((4, 12)[asset_type - 1] - letters), 0, issuers.raw)),
            text=pa.array([name.replace(":", "-") for name in names]),
            topic=pack(count, (14, opaque(topics))),
            contract=_contracts_of([Asset(*name.split(":")) for name in names]),
        )


@dataclass(frozen=True)
class Draw:
    """Each method gives one fresh value for each of `rows` operations or transactions."""

    population: Population
    rows: int

    def integers(self, low: int, high: int) -> Integers:
        return self.population.random.integers(low, high, self.rows)

    def ranks(self, count: int) -> Integers:
        """Log-uniform ranks: as on the network, a few accounts and assets get most of the traffic."""
        return ((count + 1) ** self.population.random.random(self.rows)).astype(np.int64) - 1

    def amounts(self) -> Integers:
        return self.ranks(10**13) + 1

    def noise(self, width: int) -> Matrix:
        return self.population.noise(self.rows, width)

    def among(self, keys: Keys) -> Keys:
        return keys.take(self.ranks(len(keys.raw)))

    def accounts(self) -> Keys:
        return self.among(self.population.accounts)

    def assets(self, asset_type: int) -> Assets:
        issued = self.population.assets[asset_type]
        return issued.take(self.ranks(len(issued.xdr)))

    def pack(self, value: Xdr) -> Matrix:
        return pack(self.rows, value)
