"""Stages `operations`, and the hashes that tie transactions to their ledger's header."""

import numpy as np

from stellar_completeness.lake.cells import NULL, SIZE, Cells, Table, select
from stellar_completeness.proof.transactions import hash_result_sets, read_transactions
from stellar_completeness.staging.output import Output
from stellar_completeness.staging.request import Request
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.sha256 import HASH_SIZE

# A problem is one of these, plus a detail shifted past them.
_BAD_RESULT, _BAD_ENVELOPE, _UNEQUAL_COUNTS, _NO_ENVELOPE, _SURPLUS_ENVELOPE, _BAD_HASH, _BAD_INDEX = range(
    1, 8
)
_DETAIL = 8


def stage_transactions(out: Output, ledgers: Table, held: Table, request: Request) -> Table:
    """Returns the transactions as `read_transactions` does, with whether each `has_succeeded`."""
    passphrase = request.passphrase if request.has_hash_proof else None
    transactions, operations = read_transactions(out.heap, held, passphrase)
    applied = transactions["applied"]
    transactions["has_succeeded"] = np.where(applied == NULL, held["is_successful"], applied >= 0)
    if request.needs & {"trades", "calls"}:
        _stage_operations(out, transactions, operations, request)
    if request.has_hash_proof:
        _prove_results(out, ledgers, transactions)
        _prove_envelopes(out, ledgers, transactions)
        _prove_success(out, transactions, is_meta="envelope_hash" in held)
    return transactions


def _stage_operations(out: Output, transactions: Table, operations: Table, request: Request) -> None:
    for need, column in (("trades", "result_xdr"), ("calls", "body_xdr")):
        if need in request.needs:
            found = select(operations, operations[column] != NULL)
            place = _places(out, transactions, found["transaction"])
            source = out.accounts(found["source_key"])
            out.add(
                "operations",
                place | {column: found[column]},
                op_index=found["op_index"],
                operation_source=source,
            )

    # One that has no envelope is not held, which is for the census to say.
    is_due = (transactions["has_succeeded"] != 0) & (transactions["envelope_xdr"] != NULL)
    is_call = (transactions["return_value_xdr"] != NULL) | (transactions["call_hash"] != NULL)
    is_due &= is_call | ("trades" in request.needs)
    applied, listed = transactions["applied"], transactions["listed"]
    if len(rows := np.flatnonzero(is_due & ((applied != listed) | (applied == NULL)))):
        counts = (applied[rows] << 8 | listed[rows]) << _DETAIL | _UNEQUAL_COUNTS
        errors = _errors(select(transactions, rows))
        problems = out.sentences(np.where(errors, errors, counts), _problem)
        bodies = np.where(is_call[rows], out.heap.add(b""), NULL)
        out.add("operations", _places(out, transactions, rows), problem=problems, body_xdr=bodies)


def _places(out: Output, transactions: Table, rows: Cells) -> Table:
    place = {name: transactions[name][rows] for name in ("ledger_sequence", "tx_index", "tx_hash")}
    return place | {"tx_hash": out.hex(place["tx_hash"])}


def _prove_results(out: Output, ledgers: Table, transactions: Table) -> None:
    """Bytes can be cut into rows in many ways that hash alike. Only the chain's own cut may pass."""
    ledger, committed = transactions["ledger"], ledgers["results_hash"]
    bounds = ledger.searchsorted(np.arange(len(committed) + 1))
    digests, errors = hash_result_sets(out.heap, transactions, bounds), np.zeros(len(committed), np.int64)
    errors[ledger[transactions["tx_index"] != np.arange(len(ledger)) - bounds[ledger]]] = _BAD_INDEX
    errors[ledger[transactions["tx_hash"] & SIZE != HASH_SIZE]] = _BAD_HASH
    unread = np.flatnonzero(transactions["result_error"])
    errors[ledger[unread]] = transactions["result_error"][unread] << _DETAIL | _BAD_RESULT
    # Ledger 1 was never applied, so it has no result set. Any other empty ledger hashes a count of 0.
    if ledgers["ledger_sequence"][0] == 1 and bounds[1] == 0:
        digests[0] = committed[0]
    digests[errors != 0] = NULL
    problems = out.sentences(errors, _problem)
    out.add("hashes", ledgers, subject="results", committed=committed, recomputed=digests, problem=problems)


def _prove_envelopes(out: Output, ledgers: Table, transactions: Table) -> None:
    digests, errors = transactions["envelope_hash"], transactions["envelope_error"]
    has_envelope = (digests != NULL) | (errors != 0)
    # `load --only soroban` keeps the envelopes of successful calls, and of nothing else.
    is_due = (ledgers["is_soroban_only"] != 1)[transactions["ledger"]] | (transactions["call_hash"] != NULL)
    errors = np.where(errors, errors << _DETAIL | _BAD_ENVELOPE, 0)
    errors[is_due & ~has_envelope], errors[has_envelope & ~is_due] = _NO_ENVELOPE, _SURPLUS_ENVELOPE
    rows = {name: transactions[name] for name in ("ledger_sequence", "tx_hash")}
    rows |= {"recomputed": np.where(errors, NULL, digests), "problem": out.sentences(errors, _problem)}
    rows = select(rows, is_due | has_envelope)
    out.add("hashes", rows, subject="envelope", committed=rows["tx_hash"])


def _prove_success(out: Output, transactions: Table, is_meta: bool) -> None:
    """0 is a failure, 1 a success, and 3 a success with a return value."""
    by_result = (transactions["applied"] >= 0) + 2 * (transactions["call_hash"] != NULL)
    stated = transactions["is_successful"] + 2 * (transactions["return_value_xdr"] != NULL)
    is_shown = transactions["result_error"] == 0
    rows = np.flatnonzero(is_shown & (stated != by_result) if is_meta else is_shown)
    values = out.heap.add(bytes(range(4))) >> 32
    committed, recomputed = ((values + cells[rows]) << 32 | 1 for cells in (by_result, stated))
    recomputed[stated[rows] < 0] = NULL
    place = {name: transactions[name][rows] for name in ("ledger_sequence", "tx_hash")}
    out.add("hashes", place, subject="success", committed=committed, recomputed=recomputed)


def _errors(transactions: Table) -> Cells:
    result, envelope = transactions["result_error"], transactions["envelope_error"]
    return np.select(
        [result != 0, envelope != 0], [result << _DETAIL | _BAD_RESULT, envelope << _DETAIL | _BAD_ENVELOPE]
    )


def _problem(code: int) -> str:
    detail, kind = divmod(code, 1 << _DETAIL)
    if kind in (_BAD_RESULT, _BAD_ENVELOPE):
        part = "result" if kind == _BAD_RESULT else "envelope"
        return f"A transaction's {part} cannot be read. {describe(detail)}"
    return {
        _UNEQUAL_COUNTS: f"The transaction has {detail & 0xFF} operations but {detail >> 8} results.",
        _NO_ENVELOPE: "The transaction's envelope is absent, or is_soroban_only is wrong.",
        _SURPLUS_ENVELOPE: "The transaction has an envelope, so is_soroban_only is wrong.",
        _BAD_HASH: "A tx_hash is not 32 bytes long.",
        _BAD_INDEX: "The transactions' tx_index does not count from 0 without a gap.",
    }[kind]
