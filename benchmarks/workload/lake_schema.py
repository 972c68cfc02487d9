"""The tables of StellarIndex's lake."""

import pyarrow as pa

TEXT, TEXTS, TIME = pa.string(), pa.list_(pa.string()), pa.timestamp("s", "UTC")
BYTE, UINT, INT, LONG = pa.uint8(), pa.uint32(), pa.int32(), pa.int64()


def _schema(*groups: tuple[pa.DataType, str]) -> pa.Schema:
    columns = [(name, kind) for kind, names in groups for name in names.split()]
    return pa.schema([("ledger_seq", UINT), *columns, ("ingested_at", TIME)])


SCHEMAS = {
    "ledgers": _schema(
        (TIME, "close_time"),
        (TEXT, "ledger_hash prev_hash bucket_list_hash"),
        (UINT, "protocol_version tx_count op_count soroban_event_count classic_trade_effect_count"),
        (UINT, "base_fee base_reserve"),
        (LONG, "total_coins fee_pool"),
    ),
    "transactions": _schema(
        (TIME, "close_time"),
        (TEXT, "tx_hash source_account memo_type memo"),
        (UINT, "tx_index"),
        (LONG, "fee_charged max_fee"),
        (pa.uint16(), "operation_count"),
        (BYTE, "successful"),
        (INT, "result_code"),
    ),
    "operations": _schema(
        (TIME, "close_time"), (TEXT, "tx_hash op_type source_account body_xdr"), (UINT, "tx_index op_index")
    ),
    "operation_results": _schema((TEXT, "tx_hash result_xdr"), (UINT, "op_index"), (INT, "result_code")),
    "contract_events": _schema(
        (TIME, "close_time"),
        (TEXT, "tx_hash contract_id event_type topic_0_sym data_xdr"),
        (UINT, "op_index event_index"),
        (BYTE, "topic_count in_successful_call"),
        (TEXTS, "topics_xdr op_args_xdr"),
    ),
    "ledger_entry_changes": _schema(
        (TIME, "close_time"),
        (TEXT, "tx_hash change_type entry_type key_xdr entry_xdr account_id asset"),
        (INT, "op_index"),
        (UINT, "change_index intra_ledger_seq"),
        (LONG, "balance"),
    ),
}

SORT_KEYS = {
    "ledgers": ["ledger_seq"],
    "transactions": ["ledger_seq", "tx_index"],
    "operations": ["ledger_seq", "tx_index", "op_index"],
    "operation_results": ["ledger_seq", "tx_hash", "op_index"],
    "contract_events": ["ledger_seq", "tx_hash", "op_index", "event_index"],
    "ledger_entry_changes": ["ledger_seq", "tx_hash", "op_index", "change_index"],
}
