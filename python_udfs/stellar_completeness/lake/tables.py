"""The lake's tables, and how their files are named."""

import re
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

_SEQUENCE = ("ledger_sequence", pa.int64())

SCHEMAS = {
    "ledgers": pa.schema(
        [
            _SEQUENCE,
            ("ledger_hash", pa.binary()),
            ("previous_hash", pa.binary()),
            ("close_time", pa.int64()),
            ("protocol_version", pa.int32()),
            ("header_xdr", pa.binary()),
            ("transaction_count", pa.int32()),
            ("operation_count", pa.int32()),
            ("event_count", pa.int32()),
            ("trade_count", pa.int32()),
            ("has_classic_events", pa.bool_()),
            ("is_soroban_only", pa.bool_()),
            ("other_event_count", pa.int32()),
            ("fee_event_count", pa.int32()),
        ]
    ),
    "transactions": pa.schema(
        [
            _SEQUENCE,
            ("tx_index", pa.int32()),
            ("tx_hash", pa.binary()),
            ("is_successful", pa.bool_()),
            ("envelope_xdr", pa.binary()),
            ("result_xdr", pa.binary()),
            ("return_value_xdr", pa.binary()),
        ]
    ),
    "contract_events": pa.schema(
        [
            _SEQUENCE,
            ("tx_index", pa.int32()),
            ("tx_hash", pa.binary()),
            ("op_index", pa.int32()),
            ("event_index", pa.int32()),
            ("contract_id", pa.string()),
            ("event_type", pa.int32()),
            ("topics_xdr", pa.list_(pa.binary())),
            ("data_xdr", pa.binary()),
        ]
    ),
    "fee_events": pa.schema(
        [
            _SEQUENCE,
            ("tx_index", pa.int32()),
            ("tx_hash", pa.binary()),
            ("stage", pa.int32()),
            ("event_index", pa.int32()),
            ("contract_id", pa.string()),
            ("event_type", pa.int32()),
            ("topics_xdr", pa.list_(pa.binary())),
            ("data_xdr", pa.binary()),
        ]
    ),
    "contract_data_keys": pa.schema(
        [
            _SEQUENCE,
            ("tx_hash", pa.binary()),
            ("op_index", pa.int32()),
            ("contract_id", pa.string()),
            ("key_xdr", pa.binary()),
        ]
    ),
}

# Format 1 had no `fee_events`, and none of these columns of `ledgers`. They read as null there.
LATER_COLUMNS = ("other_event_count", "fee_event_count")

LEDGERS_PER_FOLDER = 100_000
LEDGERS_PER_FILE = 1000


class Chunk(NamedTuple):
    """The rows of some ledgers, in the order in which the ledgers were read."""

    batches: dict[str, pa.RecordBatch]
    starts: dict[str, list[int]]  # for each table, the first row of each ledger and then the row count

    def slice(self, start: int, stop: int) -> dict[str, pa.RecordBatch]:
        return {table: self.batches[table][rows[start] : rows[stop]] for table, rows in self.starts.items()}


class PartName(NamedTuple):
    """A part is a run of consecutive ledgers. It has a file of one name in each table where it has rows."""

    first: int
    last: int
    suffix: str = ""

    def path(self, lake: Path, table: str) -> Path:
        folder = f"ledger_range={self.first - self.first % LEDGERS_PER_FOLDER}"
        return lake / table / folder / f"{self.first:010}-{self.last:010}{self.suffix}.parquet"


# An empty file in every table, so that a reader's glob always finds the columns. There is no ledger 0.
EMPTY_PART = PartName(0, 0)


def named_span(name: str) -> tuple[int, int] | None:
    """The ledgers that a file held when it was given this name. It may have been merged or renamed since."""
    match = re.fullmatch(r"(\d{10})-(\d{10})(-.+)?\.parquet", name)
    return (int(match[1]), int(match[2])) if match else None
