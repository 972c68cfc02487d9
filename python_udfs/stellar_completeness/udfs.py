"""The functions that SQL calls, declared once for every engine.

Each takes Arrow arrays of one length and returns an array of that length. Most return a list of
rows per input row, which SQL unnests. Bad bytes give a row with a `problem`, never an exception.
"""

from dataclasses import dataclass
from importlib import import_module

import pyarrow as pa

TEXT, BYTES, INTEGER, BOOLEAN = pa.string(), pa.binary(), pa.int64(), pa.bool_()


def rows(**columns: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(columns))


# `event_position` is 0 for a single event, and for a group the `event_index` of the event that the row
# belongs to. `item_index` numbers the rows that one event or result fans out to.
DECODED_ROWS = rows(
    row_kind=TEXT, event_position=INTEGER, item_index=INTEGER, problem=TEXT, field_values=pa.list_(TEXT)
)


@dataclass(frozen=True)
class Udf:
    name: str
    module: str
    arguments: dict[str, pa.DataType]
    returns: pa.DataType

    def __call__(self, *columns: pa.Array | pa.ChunkedArray) -> pa.Array:
        """Run the function of this name in `module`, which is imported at the first call."""
        function = getattr(import_module(f"stellar_completeness.{self.module}"), self.name)
        arrays = [_plain(column, kind) for column, kind in zip(columns, self.arguments.values(), strict=True)]
        return function(*arrays)

    def description(self) -> dict[str, dict[str, str]]:
        """The types of its arguments and of the rows it returns, for macros that write its call."""
        columns = self.returns.value_type if pa.types.is_list(self.returns) else ()
        return {
            "arguments": {name: _type_name(kind) for name, kind in self.arguments.items()},
            "columns": {column.name: _type_name(column.type) for column in columns},
        }


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return _type_name(kind.value_type) + "[]"
    return {TEXT: "text", BYTES: "bytes", INTEGER: "integer", BOOLEAN: "boolean"}[kind]


def _plain(column: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column if column.type == kind else column.cast(kind)


UDFS = (
    # Settings (JSON) in; the catalogue, layout and inputs of the run (JSON) out.
    Udf("plan_run", "planning.plan", {"settings": TEXT}, TEXT),
    # Each Parquet file of a lake folder: the ledgers it holds, and a key that changes when the file does.
    Udf(
        "list_lake_files",
        "planning.lake_files",
        {"folder": TEXT},
        rows(first_ledger=INTEGER, last_ledger=INTEGER, change_key=TEXT),
    ),
    # A number or time of a served CSV file, in the spelling that SQL can cast. Fails if it is ambiguous.
    Udf("read_cells", "served.cells", {"kind": TEXT, "cell": TEXT, "delimiter": TEXT, "place": TEXT}, TEXT),
    # A shape is its topics' and body's ScVal type numbers ("15,18,18"), and the XDR of the first two
    # topics where their text is part of the shape. One row describes it, with a null source; one more
    # follows for each source and role that matches it. `suggests_child`: that source's children emit
    # it, and it is no mere token event. `is_shared`: another protocol declares it too.
    Udf(
        "recognize_shapes",
        "decoders.recognition",
        {"topic_types": TEXT, "topic_0": BYTES, "topic_1": BYTES, "body_type": INTEGER},
        rows(description=TEXT, source=TEXT, role=TEXT, suggests_child=BOOLEAN, is_shared=BOOLEAN),
    ),
    Udf(
        "decode_events",
        "decoders.udf",
        {"source": TEXT, "role": TEXT, "topics_xdr": pa.list_(BYTES), "data_xdr": BYTES},
        DECODED_ROWS,
    ),
    # One contract's events in one operation, in order. Each entry of `topics_xdr` is one event's topics
    # joined together. `tokens` comes from the gate. `call_xdr` (the OperationBody) and
    # `changed_keys_xdr` (ScVals) are empty unless the source needs the call.
    Udf(
        "decode_operations",
        "decoders.udf",
        {
            "source": TEXT,
            "role": TEXT,
            "contract_id": TEXT,
            "tokens": TEXT,
            "event_indexes": pa.list_(INTEGER),
            "topics_xdr": pa.list_(BYTES),
            "data_xdr": pa.list_(BYTES),
            "call_xdr": BYTES,
            "changed_keys_xdr": pa.list_(BYTES),
        },
        DECODED_ROWS,
    ),
    # The calls that one InvokeHostFunction OperationBody makes to one contract.
    Udf(
        "decode_calls", "decoders.udf", {"source": TEXT, "contract_id": TEXT, "body_xdr": BYTES}, DECODED_ROWS
    ),
    # The claim atoms of one OperationResult.
    Udf("decode_trades", "decoders.udf", {"result_xdr": BYTES}, DECODED_ROWS),
    # The operations of a successful transaction that a family of decoders reads: for "trades", those
    # whose result holds a claim atom (no body); for "calls", InvokeHostFunction (no result).
    Udf(
        "split_operations",
        "lake.operations",
        {"family": TEXT, "envelope_xdr": BYTES, "transaction_result_xdr": BYTES},
        rows(op_index=INTEGER, operation_source=TEXT, body_xdr=BYTES, result_xdr=BYTES, problem=TEXT),
    ),
    # The hash proof. Each gives one row per input row, with a null hash where the bytes are not valid.
    Udf(
        "hash_header",
        "proof.headers",
        {"header_xdr": BYTES},
        rows(
            header_hash=BYTES,
            header_sequence=INTEGER,
            header_previous_hash=BYTES,
            header_close_time=INTEGER,
            header_protocol_version=INTEGER,
            result_set_hash=BYTES,
            problem=TEXT,
        ),
    ),
    Udf(
        "hash_transaction",
        "proof.transactions",
        {"passphrase": TEXT, "envelope_xdr": BYTES, "result_xdr": BYTES},
        rows(envelope_hash=BYTES, has_succeeded=BOOLEAN, call_hash=BYTES, problem=TEXT),
    ),
    Udf(
        "encode_event",
        "proof.events",
        {"contract_id": TEXT, "event_type": INTEGER, "topics_xdr": pa.list_(BYTES), "data_xdr": BYTES},
        rows(event_xdr=BYTES, problem=TEXT),
    ),
    # These three take items in any order. Their indexes must be 0, 1, 2 and so on, each once.
    Udf(
        "hash_result_set",
        "proof.preimages",
        {"tx_indexes": pa.list_(INTEGER), "pairs_xdr": pa.list_(BYTES)},
        rows(digest=BYTES),
    ),
    Udf(
        "hash_call",
        "proof.preimages",
        {"return_value_xdr": BYTES, "event_indexes": pa.list_(INTEGER), "events_xdr": pa.list_(BYTES)},
        rows(digest=BYTES),
    ),
    Udf(
        "undo_backfill",
        "proof.backfill",
        {
            "passphrase": TEXT,
            "envelope_xdr": BYTES,
            "call_hash": BYTES,
            "return_value_xdr": BYTES,
            "event_indexes": pa.list_(INTEGER),
            "events_xdr": pa.list_(BYTES),
        },
        rows(is_rewritable=BOOLEAN, is_undone=BOOLEAN),
    ),
    # The headers of the few checkpoints that anchor a lake with these hashes (in hex), or place its fork.
    Udf(
        "read_archive",
        "proof.archive",
        {
            "location": TEXT,
            "passphrase": TEXT,
            "ledger_sequences": pa.list_(INTEGER),
            "ledger_hashes": pa.list_(TEXT),
        },
        rows(ledger_sequence=INTEGER, archive_hash=TEXT),
    ),
    # JSON as Postgres's jsonb prints it, so that spacing and the order of keys do not count.
    Udf("canonical_json", "layouts.json_text", {"document": TEXT}, TEXT),
    # The rows of one read-only statement, as text. `parameter` is bound to `$1` if the statement has one.
    Udf(
        "query_postgres",
        "engines.remote_postgres",
        {"url": TEXT, "statement": TEXT, "parameter": TEXT},
        rows(cells=pa.list_(TEXT)),
    ),
)
