"""The fifteen real pubnet ledgers, repeated and chained anew, with what real indexers made of them."""

import gzip
import os
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import duckdb
import pyarrow as pa
from stellar_sdk import xdr

from benchmarks.measure import REPOSITORY, Skipped
from benchmarks.workload.generate import FORMAT_VERSION, Workload, staged, write_galexie
from benchmarks.workload.ledgers import Ledger

FIRST, COUNT = 63_092_987, 15
# By table: an id that places its rows, all such ids, and the columns that hold a plain ledger number.
HORIZON = {
    "history_ledgers": ("id", ["id"], ["sequence"]),
    "history_transactions": ("id", ["id"], ["ledger_sequence"]),
    "history_operations": ("id", ["id", "transaction_id"], []),
    "history_effects": ("history_operation_id", ["history_operation_id"], []),
    "history_trades": ("history_operation_id", ["history_operation_id"], []),
}
LOOKUPS = ("history_accounts", "history_assets", "history_liquidity_pools")
TEXT_COLUMNS = ("details", "memo", "min_account_sequence_age", "asset_code")


@dataclass(frozen=True)
class Repeated(Workload):
    @property
    def horizon(self) -> Path:
        return self.folder / "horizon"


def realdata() -> Path:
    path = Path(os.environ.get("STELLAR_COMPLETENESS_REALDATA", REPOSITORY.parent / "shared" / "realdata"))
    if not path.is_dir():
        raise Skipped("no real network data: set STELLAR_COMPLETENESS_REALDATA to its folder")
    return path


def repeated(cache: Path, count: int, with_horizon: bool = False) -> Repeated:
    name = f"{'horizon' if with_horizon else 'real'}-{count}-v{FORMAT_VERSION}"
    made = Repeated(cache / name, FIRST, FIRST + count - 1)
    if not made.folder.exists():
        real = realdata()
        with staged(made.folder) as folder:
            draft = Repeated(folder, made.first, made.last)
            copies = _write_ledgers(real, draft)
            _write_trades(real, draft, copies)
            if with_horizon:
                _write_horizon(real, draft, copies)
    return made


def _write_ledgers(real: Path, made: Repeated) -> pa.Table:
    """Only a header's number and its link change. Gives a row for each ledger."""
    originals = []
    for file in sorted((real / "ledger-meta/pubnet/run").iterdir()):
        meta = gzip.decompress(file.read_bytes())
        entry = xdr.LedgerCloseMeta.from_xdr_bytes(meta).v2.ledger_header
        originals.append((entry.header, *meta.partition(entry.hash.hash + entry.header.to_xdr_bytes())[::2]))
    previous, rows = originals[0][0].previous_ledger_hash.hash, []
    for sequence in range(made.first, made.last + 1):
        header, before, after = originals[(sequence - FIRST) % COUNT]
        header.ledger_seq, header.previous_ledger_hash = xdr.Uint32(sequence), xdr.Hash(previous)
        raw = header.to_xdr_bytes()
        ledger = Ledger(sequence, sha256(raw).digest(), previous, before + sha256(raw).digest() + raw + after)
        write_galexie(made.galexie, [ledger])
        original = FIRST + (sequence - FIRST) % COUNT
        links = {"new_hash": ledger.hash.hex(), "old_hash": previous.hex(), "header": b64encode(raw).decode()}
        rows.append({"original": original, "shift": sequence - original, **links})
        previous = ledger.hash
    return pa.Table.from_pylist(rows)


def _write_trades(real: Path, made: Repeated, copies: pa.Table) -> None:
    made.served.mkdir()
    with duckdb.connect() as connection:
        connection.register("copies", copies)
        connection.read_csv(real / "expected/sdex-run/trades.csv").create_view("trades")
        shifted = (
            "select trades.* replace (ledger + shift as ledger) from trades join copies on ledger = original"
        )
        connection.sql(f"{shifted} order by ledger").write_parquet(str(made.served / "trades.parquet"))


def _write_horizon(real: Path, made: Repeated, copies: pa.Table) -> None:
    made.horizon.mkdir()
    with duckdb.connect() as connection:
        connection.register("copies", copies)
        for table in (*HORIZON, *LOOKUPS):
            file = real / "indexers/horizon" / f"{table}.csv.gz"
            texts = set(TEXT_COLUMNS) & set(connection.read_csv(file).columns)
            rows = connection.read_csv(file, sample_size=-1, dtype=dict.fromkeys(texts, "text") or None)
            if table in HORIZON:
                place, ids, ledgers = HORIZON[table]
                changes = [f"{name} + (shift << 32) as {name}" for name in ids]
                changes += [f"{name} + shift as {name}" for name in ledgers]
                if table == "history_ledgers":
                    changes += [
                        "new_hash as ledger_hash, old_hash as previous_ledger_hash, header as ledger_header"
                    ]
                # An offer that was never on the book has its operation's id plus 2^62.
                offers = ("base_offer_id", "counter_offer_id") if table == "history_trades" else ()
                changes += [f"{name} + ({name} >> 62) * (shift << 32) as {name}" for name in offers]
                joined = f"from real join copies on {place} >> 32 = original"
                rows = rows.query("real", f"select real.* replace ({', '.join(changes)}) {joined}").order(
                    place
                )
            rows.write_parquet(str(made.horizon / f"{table}.parquet"))
