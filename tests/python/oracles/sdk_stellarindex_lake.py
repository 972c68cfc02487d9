"""The rows that StellarIndex's lake would hold for real ledgers, worked out from stellar-sdk's objects."""

from base64 import b64encode
from datetime import UTC, datetime

from stellar_sdk import MuxedAccount, xdr

from fixtures.stellarindex_lake import lake_of
from oracles.sdk_lake import inner_transaction, lake_rows, operation_results

EMPTY = {"String": "", "LowCardinality(String)": "", "Array(String)": []}


def stellarindex_lake(metas, passphrase):
    """Columns that no check reads are left empty, and so is `ledger_entry_changes`."""
    lake, rows = lake_of([]), lake_rows(metas, passphrase)
    times = {row[0]: datetime.fromtimestamp(row[3], UTC) for row in rows["ledgers"]}

    def add(name, ledger, **values):
        values |= {"ledger_seq": ledger, "close_time": times[ledger], "ingested_at": times[ledger]}
        columns = lake[name].columns
        lake[name].rows.append(
            {column: values.get(column, EMPTY.get(kind, 0)) for column, kind in columns.items()}
        )

    for ledger, own_hash, previous_hash, _, _, _, *counts, _, _, _, _ in rows["ledgers"]:
        names = ("tx_count", "op_count", "soroban_event_count", "classic_trade_effect_count")
        add(
            "ledgers",
            ledger,
            ledger_hash=own_hash.hex(),
            prev_hash=previous_hash.hex(),
            **dict(zip(names, counts, strict=True)),
        )
    for ledger, tx_index, tx_hash, is_successful, envelope, result, _ in rows["transactions"]:
        place = {"tx_hash": tx_hash.hex(), "tx_index": tx_index}
        transaction = inner_transaction(xdr.TransactionEnvelope.from_xdr_bytes(envelope))
        add("transactions", ledger, **place, successful=int(is_successful))
        for op_index, operation in enumerate(transaction.operations):
            source = MuxedAccount.from_xdr_object(operation.source_account or transaction.source_account)
            op_type = "OperationType" + operation.body.type.name.title().replace("_", "")
            body = {
                "op_type": op_type,
                "source_account": source.account_id,
                "body_xdr": operation.body.to_xdr(),
            }
            add("operations", ledger, **place, op_index=op_index, **body)
        for op_index, outcome in enumerate(operation_results(xdr.TransactionResult.from_xdr_bytes(result))):
            add("operation_results", ledger, **place, op_index=op_index, result_xdr=outcome.to_xdr())
    for ledger, _, tx_hash, op_index, event_index, emitter, kind, topics, data in rows["contract_events"]:
        if emitter and topics and kind == xdr.ContractEventType.CONTRACT:
            place = {"tx_hash": tx_hash.hex(), "op_index": op_index, "event_index": event_index}
            content = {"topics_xdr": [_base64(topic) for topic in topics], "data_xdr": _base64(data)}
            add("contract_events", ledger, **place, contract_id=emitter, **content)
    return lake


def _base64(value):
    return b64encode(value).decode()
