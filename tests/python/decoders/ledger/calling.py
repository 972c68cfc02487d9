"""Calls the ledger's decoders on Python values, and gives their rows back as dicts."""

import pyarrow as pa

from fixtures.chain import PUBNET
from stellar_completeness.decoders.ledger.ledgers import decode_ledgers
from stellar_completeness.decoders.ledger.operations import decode_operations
from stellar_completeness.decoders.ledger.payments import decode_payments
from stellar_completeness.decoders.ledger.transactions import decode_transactions
from stellar_completeness.decoders.protocols.ledger import LEDGER, OPERATION, PAYMENT, TRANSACTION

BY_TRANSACTION = {
    "transactions": (decode_transactions, TRANSACTION),
    "operations": (decode_operations, OPERATION),
    "payments": (decode_payments, PAYMENT),
}
ARROW_TYPES = {"int64": pa.int64(), "time": pa.int64(), "boolean": pa.bool_()}


def call(decoder, declared, *arguments, columns=None):
    """Each input's rows, without their null cells. The result must be valid Arrow of the declared types."""
    names = pa.array([",".join(declared if columns is None else columns)] * len(arguments[0]), pa.string())
    result = decoder(names, *arguments)
    result.validate(full=True)
    kinds = dict.fromkeys(["op_index", "event_index", "item_index"], "int64") | {"problem": "text"} | declared
    assert result.type == pa.list_(
        pa.struct({name: ARROW_TYPES.get(kind, pa.string()) for name, kind in kinds.items()})
    )
    assert len(result) == len(names)
    return [[filled(row) for row in rows] for rows in result.to_pylist()]


def filled(row):
    return {name: cell for name, cell in row.items() if cell is not None}


def binary(values):
    return pa.array(
        [value if value is None or isinstance(value, bytes) else value.to_xdr_bytes() for value in values],
        pa.binary(),
    )


def events_xdr(events):
    return (
        None
        if events is None
        else len(events).to_bytes(4) + b"".join(event.to_xdr_bytes() for event in events)
    )


def inputs_of(applied):
    """The envelopes, results and events of the oracle's transactions, as bytes."""
    return (
        [each.envelope.to_xdr_bytes() for each in applied],
        [each.result.to_xdr_bytes() for each in applied],
        [events_xdr(each.events) for each in applied],
    )


def decode(source, envelopes, results, events, passphrase=PUBNET, **options):
    decoder, declared = BY_TRANSACTION[source]
    arguments = [binary(envelopes), binary(results)]
    if source != "transactions":
        arguments = [pa.array([passphrase] * len(envelopes), pa.string()), *arguments, binary(events)]
    return call(decoder, declared, *arguments, **options)


def decode_headers(headers, envelopes, results):
    lists = (pa.array(column, pa.list_(pa.binary())) for column in (envelopes, results))
    return call(decode_ledgers, LEDGER, binary(headers), *lists)
