"""The functions that SQL calls, declared once for every engine.

Each takes Arrow arrays of one length and returns an array of that length. Most return a list of
rows per input row, which SQL unnests. Bad bytes give a row with a `problem`, never an exception.
"""

from dataclasses import dataclass
from importlib import import_module

import pyarrow as pa

from stellar_completeness.decoders.ledger.rows import row_type
from stellar_completeness.decoders.protocols import ledger, sdex

TEXT, BYTES, INTEGER, BOOLEAN = pa.string(), pa.binary(), pa.int64(), pa.bool_()
BYTE_ARRAYS = pa.list_(BYTES)


def rows(**columns: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(columns))


def texts(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, TEXT)


# `event_position` is 0 for a single event, and for a group the `event_index` of the event that the row
# belongs to. `item_index` numbers the rows that one event or result fans out to.
DECODED = {
    "row_kind": TEXT,
    "event_position": INTEGER,
    "item_index": INTEGER,
    "problem": TEXT,
    "field_values": pa.list_(TEXT),
}
_TRANSACTION = {"envelope_xdr": BYTES, "result_xdr": BYTES}
_APPLIED = {**texts("wanted_columns", "passphrase"), **_TRANSACTION, "events_xdr": BYTES}


@dataclass(frozen=True)
class Udf:
    name: str
    module: str
    arguments: dict[str, pa.DataType]
    returns: pa.DataType

    @property
    def sql_name(self) -> str:
        return f"stellar_{self.name}"

    def __call__(self, *columns: pa.Array | pa.ChunkedArray) -> pa.Array:
        """Run the function of this name in `module`, which is imported at the first call."""
        function = getattr(import_module(f"stellar_completeness.{self.module}"), self.name)
        arrays = [_plain(column, kind) for column, kind in zip(columns, self.arguments.values(), strict=True)]
        return function(*arrays)


def _plain(column: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column if column.type == kind else column.cast(kind)


# Compiled layouts call these.
LAYOUT_UDFS = (
    Udf("calculate", "layouts.sql.functions", texts("sign", "one", "other"), TEXT),
    Udf("convert", "layouts.sql.functions", texts("conversion", "given"), TEXT),
    Udf("own_asset", "layouts.sql.functions", texts("passphrase", "contract_id", "asset"), TEXT),
    Udf("value_at", "decoders.parts", texts("xdr", "path", "form"), TEXT),
)

UDFS = (
    *LAYOUT_UDFS,
    # Planning. Requests and answers are JSON.
    Udf("plan_run", "planning.plan", texts("request"), TEXT),
    Udf(
        "plan_batches",
        "planning.batches",
        {
            **texts("request", "passphrase"),
            "first_whole": INTEGER,
            **texts("factories", "cuts", "pieces", "kept"),
        },
        TEXT,
    ),
    Udf("next_batch", "staging.handover", texts("nothing"), TEXT),
    Udf(
        "list_lake_pieces",
        "planning.lakes",
        dict.fromkeys(("range_size", "lowest", "highest"), INTEGER),
        rows(range_start=INTEGER, first_ledger=INTEGER, last_ledger=INTEGER, change_key=TEXT),
    ),
    Udf(
        "list_curated_contracts",
        "planning.selects",
        texts("network"),
        rows(**texts("source", "contract_id", "role")),
    ),
    Udf("new_secret", "planning.selects", texts("nothing"), TEXT),
    # A shape is its topics' and body's ScVal type numbers ("15,18,18"), and the XDR of the first two
    # topics where their text is part of the shape. One row describes it, with a null source; one more
    # follows for each source and role that matches it.
    Udf(
        "recognize_shapes",
        "decoders.recognition",
        {"topic_types": TEXT, "topic_0": BYTES, "topic_1": BYTES, "body_type": INTEGER},
        rows(**texts("description", "source", "role"), is_named=BOOLEAN, is_shared=BOOLEAN),
    ),
    Udf(
        "recognize_pools",
        "decoders.pools",
        {"topics_xdr": BYTE_ARRAYS, "data_xdr": BYTES},
        rows(**texts("source", "shape")),
    ),
    Udf(
        "derive_pool",
        "decoders.pools",
        texts("passphrase", "source", "contract_id", "emitters"),
        rows(**texts("factory_id", "tokens")),
    ),
    Udf(
        "decode_events",
        "decoders.udf",
        {**texts("source", "role"), "topics_xdr": BYTE_ARRAYS, "data_xdr": BYTES},
        rows(**DECODED),
    ),
    # One contract's events in one operation, in order. Each entry of `topics_xdr` is one event's topics
    # joined together. `tokens` comes from the gate. `call_xdr` (the OperationBody) and
    # `changed_keys_xdr` (ScVals) are empty unless the source needs the call.
    Udf(
        "decode_event_groups",
        "decoders.udf",
        {
            **texts("source", "role", "contract_id", "tokens"),
            "event_indexes": pa.list_(INTEGER),
            **{"topics_xdr": BYTE_ARRAYS, "data_xdr": BYTE_ARRAYS},
            **{"call_xdr": BYTES, "changed_keys_xdr": BYTE_ARRAYS},
        },
        rows(**DECODED),
    ),
    # The calls that one InvokeHostFunction OperationBody makes to one contract, or says that it may.
    Udf(
        "decode_calls",
        "decoders.udf",
        {**texts("source", "contract_id"), "body_xdr": BYTES},
        rows(**DECODED, is_nested=BOOLEAN),
    ),
    # These fill only the columns that `wanted_columns` names, between commas.
    Udf(
        "decode_trades",
        "decoders.ledger.trades",
        {"wanted_columns": TEXT, "result_xdr": BYTES},
        pa.list_(row_type(sdex.COLUMNS)),
    ),
    Udf(
        "decode_ledgers",
        "decoders.ledger.ledgers",
        {
            "wanted_columns": TEXT,
            "header_xdr": BYTES,
            "envelopes_xdr": BYTE_ARRAYS,
            "results_xdr": BYTE_ARRAYS,
        },
        pa.list_(row_type(ledger.LEDGER)),
    ),
    Udf(
        "decode_transactions",
        "decoders.ledger.transactions",
        {"wanted_columns": TEXT, **_TRANSACTION},
        pa.list_(row_type(ledger.TRANSACTION)),
    ),
    Udf("decode_operations", "decoders.ledger.operations", _APPLIED, pa.list_(row_type(ledger.OPERATION))),
    Udf("decode_payments", "decoders.ledger.payments", _APPLIED, pa.list_(row_type(ledger.PAYMENT))),
    # The headers of the few checkpoints that anchor a lake with these hashes (in hex), or place its fork.
    Udf(
        "read_archive",
        "proof.archive",
        {
            **texts("location", "passphrase"),
            "ledger_sequences": pa.list_(INTEGER),
            "ledger_hashes": pa.list_(TEXT),
        },
        rows(ledger_sequence=INTEGER, archive_hash=TEXT),
    ),
    # The rows of one read-only statement, as text. The last five arguments are its parameters.
    Udf(
        "query_served",
        "served.remote",
        texts(
            "place",
            "file_tables",
            "statement",
            "secret",
            "first_place",
            "last_place",
            "places",
            "gate",
            "slice",
        ),
        rows(cells=pa.list_(TEXT)),
    ),
    # For people to read.
    Udf("shown_value", "results.values", texts("column_type", "value_text"), TEXT),
    Udf("shown_key", "results.values", texts("key_columns", "row_text"), TEXT),
    Udf("printed", "results.console", texts("document"), TEXT),
)
