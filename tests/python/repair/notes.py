"""A contract that emits notes, and an indexer that keeps them in tables of many styles."""

import json
from base64 import b64encode
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache

from stellar_sdk import StrKey

from fixtures.chain import Chain
from fixtures.operations import Event, emit
from fixtures.values import ALICE, BOB, address, boolean, contract, i128, string, struct, symbol

FIRST, LAST = 64_000_000, 64_000_029
NOTARY, STRANGER = contract("notary"), contract("stranger")
MEMOS = [
    'it\'s "quoted"',
    "'); drop table notes; --",
    "back\\slash\\",
    "\\'",
    "two\nlines;\n\\q\r\n.quit\n",
    "\x1f\x1e\x1b0 tab\t",
    "é 🚀 :name $1 $$ {{ x }} %s ?",
    "\n" * 60,
    "",
    "=1+1",
]
ENGINES = ("sqlite", "duckdb", "postgres", "clickhouse")
TYPES = {
    "int": ("integer", "bigint", "bigint", "Int64"),
    "text": ("text", "text", "text", "String"),
    "note": ("text", "text", "text", "Nullable(String)"),
    "bool": ("integer", "boolean", "boolean", "Bool"),
    "wide": ("text", "hugeint", "numeric", "Int256"),
    "scaled": ("text", "decimal(38, 7)", "numeric(38, 7)", "Decimal(38, 7)"),
    "float": ("real", "double", "double precision", "Float64"),
    "time": ("text", "timestamptz", "timestamptz", "DateTime64(3, 'Asia/Kathmandu')"),
    "bytes": ("blob", "blob", "bytea", "String"),
    "json": ("text", "json", "jsonb", "String"),
    "list": ("text", "text[]", "text[]", "Array(String)"),
}
MEMO, AMOUNT = (
    {"expected": "value.memo", "type": "string"},
    {"expected": "value.amount", "type": "wide_integer"},
)


@dataclass
class Table:
    """`columns` end with one that is not compared, `remark`. A value may go wrong in those `damaged`."""

    columns: str
    layout: dict
    place: tuple[str, ...]
    damaged: tuple[str, ...]
    unique: str = ""

    def definition(self, name, engine):
        pairs = (column.split(":") for column in f"{self.columns} remark:note".split())
        columns = [f'"{column}" {TYPES[kind][ENGINES.index(engine)]}' for column, kind in pairs]
        if engine == "clickhouse":
            return f"create table {name} ({', '.join(columns)}) engine = MergeTree order by ({self.unique})"
        columns += [f"primary key ({self.unique})"] if self.unique else []
        return f"create table {name} ({', '.join(columns)})" + " without rowid" * bool(
            self.unique and engine == "sqlite"
        )


TABLES = {
    "notes": Table(
        "ledger:int tx:text n:int kind:text is_hidden:bool emitter:text memo:text amount:wide order:bool",
        {
            "filter": "kind = 'note' and not is_hidden and amount <> 0",
            "gated_by": "emitter",
            "key": ["tx", "n"],
            "columns": {
                **{"tx": "tx_hash", "n": "event_index", "memo": MEMO, "amount": AMOUNT},
                "order": {"expected": "value.is_first", "type": "boolean"},
            },
        },
        ("ledger",),
        ("memo", "amount", "order", "n"),
        "tx, n, kind",
    ),
    "by_time": Table(
        "at:time tx:bytes n:int payer:bytes amount:scaled ratio:float",
        {
            "closed_at": "at",
            "key": ["tx", "n"],
            "columns": {
                **{"at": "closed_at", "tx": "tx_hash", "n": "event_index"},
                "payer": {"expected": "topics[1]", "type": "address", "encoding": "key"},
                "amount": {"expected": "value.amount", "decimals": 7},
                "ratio": {"expected": "value.amount", "type": "float", "decimals": 7},
            },
        },
        ("at",),
        ("payer", "amount", "ratio"),
    ),
    "by_id": Table(
        "id:int n:int tx:text ms:int body:json topics:list",
        {
            "operation_id": "id",
            "key": ["tx", "n"],
            "columns": {
                **{"id": "operation_id", "n": "event_index", "tx": "tx_hash", "topics": "topics"},
                "ms": {"expected": "closed_at", "unit": "ms"},
                "body": "value_json",
            },
        },
        ("id", "ms"),
        ("ms", "topics", "body"),
    ),
    "keyless": Table(
        "seconds:int memo:text", {"closed_at": "seconds", "columns": {"memo": MEMO}}, ("seconds",), ("memo",)
    ),
}


def layout(engine=None, tables=TABLES):
    entries = {name: {"source": "contract_events", **table.layout} for name, table in tables.items()}
    if engine == "clickhouse":  # which compares whole documents only where our UDFs are
        entries["by_id"]["columns"] = entries["by_id"]["columns"] | {
            "body": {"expected": "value_json", "type": "text"}
        }
    return {"sources": {"contract_events": {"contracts": [NOTARY], "events": "contract"}}, "tables": entries}


def note(payer, memo, amount, is_first):
    body = struct(amount=i128(amount), is_first=boolean(is_first), memo=string(memo))
    return Event(NOTARY, [symbol("note"), address(payer)], body)


@cache
def chain_and_rows():
    """Each call emits its second note twice."""
    chain, rows = Chain(FIRST), {name: [] for name in TABLES}
    for number in range(LAST - FIRST + 1):
        first, second = (MEMOS[(number + step) % len(MEMOS)] for step in (0, 3))
        facts = [(ALICE, first, 2**70 + number, True), *[(BOB, second, -1 - 37 * number, False)] * 2]
        ledger = chain.close(emit(*(note(*fact) for fact in facts)))
        tx, at = ledger.transactions[0].hash, datetime.fromtimestamp(ledger.close_time, UTC)
        for n, (payer, memo, amount, is_first) in enumerate(facts):
            body = {"memo": memo, "amount": str(amount), "is_first": is_first}
            stated = {
                "notes": (
                    ledger.sequence,
                    tx.upper(),
                    n,
                    "note",
                    False,
                    NOTARY,
                    memo,
                    Decimal(amount),
                    is_first,
                ),
                "by_time": (
                    *(at, bytes.fromhex(tx), n, StrKey.decode_ed25519_public_key(payer)),
                    *(Decimal(f"{amount}e-7"), float(f"{amount}e-7")),
                ),
                "by_id": (
                    *(
                        (ledger.sequence << 32) + 4097,
                        n,
                        b64encode(bytes.fromhex(tx)).decode(),
                        ledger.close_time * 1000,
                    ),
                    json.dumps(body, ensure_ascii=False, sort_keys=True, separators=",:"),
                    [topic.to_xdr() for topic in note(payer, memo, amount, is_first).topics],
                ),
                "keyless": (ledger.close_time, memo),
            }
            for name, values in stated.items():
                columns = (column.partition(":")[0] for column in TABLES[name].columns.split())
                rows[name].append(dict(zip(columns, values, strict=True)) | {"remark": f"{number}.{n}"})
    return chain, rows
