"""The staged relations. Every format of lake is staged as these, and every check reads only these.

Each row is there once, in its latest version. Hashes are lower-case hex, XDR is bytes, times are
milliseconds, and indexes count from 0. The staging models give the same columns from a lake in a database.
"""

from typing import Literal, get_args

import pyarrow as pa

# What a run's sources can ask staging for. Ledger headers are always staged.
Need = Literal["trades", "calls", "changed_keys", "events", "fee_events", "transactions"]
NEEDS: tuple[Need, ...] = get_args(Need)

_TEXT, _BYTES, _INTEGER, _BOOLEAN = pa.string(), pa.binary(), pa.int64(), pa.bool_()
_TRANSACTION = {"ledger_sequence": _INTEGER, "tx_index": _INTEGER, "tx_hash": _TEXT}

RELATIONS = {
    # A ledger that is held in several versions has a row for each.
    "ledgers": pa.schema(
        {
            "ledger_sequence": _INTEGER,
            "ledger_hash": _TEXT,
            "previous_hash": _TEXT,
            "closed_at": _INTEGER,
            "header_xdr": _BYTES,
            # What an indexer's ingest log would count: events of type contract with an emitter and a topic.
            # Null where the meta lacks the events of classic operations.
            "event_count": _INTEGER,
        }
    ),
    # Every transaction, failed ones too. `events_xdr` is the XDR array of the ContractEvents that a
    # successful call's hash covers, and null for any other transaction.
    "transactions": pa.schema(
        {
            **_TRANSACTION,
            "is_successful": _BOOLEAN,
            "envelope_xdr": _BYTES,
            "result_xdr": _BYTES,
            "events_xdr": _BYTES,
        }
    ),
    # Operations of successful transactions: for "trades" the OperationResult of those that claim an atom, and
    # for "calls" the OperationBody of InvokeHostFunction. A transaction that cannot be read has one row, with
    # a `problem` and no `op_index`, and with an empty body if it is a call.
    "operations": pa.schema(
        {
            **_TRANSACTION,
            "op_index": _INTEGER,
            "operation_source": _TEXT,
            "body_xdr": _BYTES,
            "result_xdr": _BYTES,
            "problem": _TEXT,
        }
    ),
    # Every event of a successful transaction's operations, of any type. `origin` is `call` if a call's hash
    # covers the event, `classic` if none does, and `fee` for a transaction's own events, failed ones' too.
    # A fee event has no `op_index`. It has a `stage` (0 before all transactions, 1 after its own, 2 after
    # all), and its `event_index` counts that stage's events: in the ledger, or at stage 1 the transaction.
    "events": pa.schema(
        {
            **_TRANSACTION,
            "is_successful": _BOOLEAN,
            "op_index": _INTEGER,
            "event_index": _INTEGER,
            "origin": _TEXT,
            "stage": _INTEGER,
            "contract_id": _TEXT,
            "event_type": _INTEGER,
            "topics_xdr": pa.list_(_BYTES),
            "data_xdr": _BYTES,
        }
    ),
    # The String keys whose contract data an operation changed.
    "changed_keys": pa.schema(
        {
            "ledger_sequence": _INTEGER,
            "tx_hash": _TEXT,
            "op_index": _INTEGER,
            "contract_id": _TEXT,
            "key_xdr": _BYTES,
        }
    ),
    # Per ledger and lake table that was read: the rows that the census `counted`, and those `held`. Both are
    # null for a table with no census. `is_conflicting`: some row has two versions, and neither is the latest.
    # `is_absent` marks what the lake lacks: `classic_events`, `classic_transactions`, `fee_events`.
    "census": pa.schema(
        {
            "ledger_sequence": _INTEGER,
            "lake_table": _TEXT,
            "counted": _INTEGER,
            "held": _INTEGER,
            "is_conflicting": _BOOLEAN,
            "is_absent": _BOOLEAN,
        }
    ),
    # One row per thing that the chain commits to: the value `committed` to, and the one `recomputed` from the
    # staged bytes, which is null where they cannot be read. `ledger_faults` lists the subjects, and compares.
    "hashes": pa.schema(
        {
            "ledger_sequence": _INTEGER,
            "tx_hash": _BYTES,
            "contract_id": _TEXT,
            "subject": _TEXT,
            "committed": _BYTES,
            "recomputed": _BYTES,
            "problem": _TEXT,
        }
    ),
}
