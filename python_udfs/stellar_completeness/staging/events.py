"""Stages `events`, and what each rests on: a call's hash, or its transaction and an asset's contract."""

import numpy as np

from stellar_completeness.lake.cells import NULL, SIZE, Cells, Table, select
from stellar_completeness.proof.emitters import NATIVE_LABEL, derive_emitters
from stellar_completeness.staging.calls import stage_calls
from stellar_completeness.staging.output import Output
from stellar_completeness.staging.request import Request
from stellar_completeness.xdr.buffers import Flags

_AFTER_TRANSACTION, _STAGES = 1, 3


def stage_events(out: Output, ledgers: Table, transactions: Table, events: Table, request: Request) -> Cells:
    """Returns each transaction's `events_xdr`."""
    owners, is_owned = _owners(out, transactions, events)
    is_owned &= _of(transactions["has_succeeded"], owners) == 1
    is_in_call = is_owned & (_of(transactions["call_hash"], owners) != NULL)
    events_xdr, is_covered = stage_calls(out, ledgers, transactions, events, owners, is_in_call, request)
    if "events" in request.needs:
        origins = np.where(is_covered, out.text("call"), out.text("classic"))
        out.add("events", events, tx_hash=out.hex(events["tx_hash"]), is_successful=1, origin=origins)
    if request.has_hash_proof:
        has_place = (events["op_index"] >= 0) & (events["op_index"] < _of(transactions["applied"], owners))
        is_owned &= is_in_call | has_place & (events["event_index"] >= 0)
        _report_strays(
            out, events, ~is_owned, "An event belongs to no operation of a successful transaction."
        )
        rows = np.flatnonzero(is_owned & ~is_in_call)
        topics, labels = events["topics_xdr"][rows], np.full(len(rows), NULL)
        has_topics = topics & SIZE > 0
        labels[has_topics] = out.heap.items[((topics >> 32) + (topics & SIZE) - 1)[has_topics]]
        _prove_emitters(out, events, rows, labels, request)
    return events_xdr


def stage_fee_events(out: Output, transactions: Table, events: Table, request: Request) -> None:
    owners, is_owned = _owners(out, transactions, events)
    stages, indexes = events["stage"], np.full(len(owners), NULL)
    for stage in range(_STAGES):
        rows = np.flatnonzero(stages == stage)
        groups = (_keys(events) if stage == _AFTER_TRANSACTION else events["ledger"])[rows]
        indexes[rows] = np.arange(len(rows)) - groups.searchsorted(groups)
    is_successful = np.where(is_owned, _of(transactions["has_succeeded"], owners), NULL)
    texts = out.hex(events["tx_hash"])
    out.add("events", events, tx_hash=texts, is_successful=is_successful, event_index=indexes, origin="fee")
    if request.has_hash_proof:
        is_owned &= indexes != NULL
        _report_strays(
            out, events, ~is_owned, "A fee event belongs to no transaction or stage of its ledger."
        )
        rows = np.flatnonzero(is_owned)
        _prove_emitters(out, events, rows, np.full(len(rows), out.heap.add(NATIVE_LABEL)), request)


def _keys(table: Table) -> Cells:
    keys: Cells = (table["ledger"] << 33) + table["tx_index"].clip(min=-(2**32))
    return keys


def _of(column: Cells, owners: Cells) -> Cells:
    """An event's owner may lie one past the last transaction."""
    cells: Cells = np.append(column, NULL)[owners]
    return cells


def _owners(out: Output, transactions: Table, events: Table) -> tuple[Cells, Flags]:
    """For each event a row of the transactions, and whether that has its ledger, tx_index and tx_hash."""
    keys, wanted = _keys(transactions), _keys(events)
    owners = keys.searchsorted(wanted)
    is_found = (_of(keys, owners) == wanted) & (events["tx_index"] != NULL)
    return owners, is_found & out.heap.equal(events["tx_hash"], _of(transactions["tx_hash"], owners))


def _report_strays(out: Output, events: Table, is_stray: Flags, problem: str) -> None:
    if is_stray.any():
        strays = select(events, is_stray)
        out.add("hashes", strays, subject="event_owner", committed=strays["tx_hash"], problem=problem)


def _prove_emitters(out: Output, events: Table, rows: Cells, labels: Cells, request: Request) -> None:
    shown, derived, held = derive_emitters(out.heap, events["contract_id"][rows], labels, request.passphrase)
    problems = np.where(derived == NULL, out.text("Its last topic names no asset."), NULL)
    place = select(
        {name: events[name] for name in ("ledger_sequence", "tx_hash", "contract_id")}, rows[shown]
    )
    out.add("hashes", place, subject="asset_contract", committed=derived, recomputed=held, problem=problems)
