"""Stages the hashes of Soroban calls, and tells which events they cover."""

from hashlib import sha256

import numpy as np
import pyarrow as pa

from stellar_completeness.lake.cells import NULL, Cells, Table, select
from stellar_completeness.proof import backfill
from stellar_completeness.proof.backfill import RESTORING_PROTOCOL
from stellar_completeness.proof.calls import BAD_COLUMN, BAD_PLACE, BAD_RETURN_VALUE, hash_calls
from stellar_completeness.staging.output import Output
from stellar_completeness.staging.request import Request
from stellar_completeness.xdr.buffers import Flags
from stellar_completeness.xdr.problems import describe

_PROBLEMS = {
    BAD_COLUMN: "An event of this call has a contract id, type or topic list that is not valid.",
    BAD_PLACE: "The call's events are not numbered from 0, in one operation.",
    BAD_RETURN_VALUE: "The call's return value is absent or cannot be read.",
}


def stage_calls(
    out: Output,
    ledgers: Table,
    transactions: Table,
    events: Table,
    owners: Cells,
    is_in_call: Flags,
    request: Request,
) -> tuple[Cells, Flags]:
    """Returns each transaction's `events_xdr`, and for each event whether its call's hash is to cover it."""
    rows, event_rows = np.flatnonzero(transactions["call_hash"] != NULL), np.flatnonzero(is_in_call)
    events_xdr, is_covered = np.full(len(transactions["call_hash"]), NULL), is_in_call.copy()
    if not len(rows):
        return events_xdr, is_covered
    calls = select(transactions, rows)
    bounds = np.append(owners[event_rows].searchsorted(rows), len(event_rows))
    found, encoded = hash_calls(out.heap, calls["return_value_xdr"], select(events, event_rows), bounds)
    calls |= found | {"version": ledgers["applied_version"][calls["ledger"]]}
    calls |= {"subject": np.full(len(rows), out.text("call")), "start": bounds[:-1], "stop": bounds[1:]}

    lowest = 0 if request.has_hash_proof else RESTORING_PROTOCOL
    is_old = (lowest <= calls["version"]) & (calls["version"] <= RESTORING_PROTOCOL) & (calls["error"] == 0)
    if len(failed := np.flatnonzero(is_old & ~out.heap.equal(calls["hash"], calls["call_hash"]))):
        is_covered[event_rows[_undo_backfill(out, calls, failed, encoded, request.passphrase)]] = False
    if request.has_hash_proof:
        problems = out.sentences(calls["error"], _problem)
        out.add("hashes", calls, committed=calls["call_hash"], recomputed=calls["hash"], problem=problems)
    events_xdr[rows] = calls["events_xdr"]
    return events_xdr, is_covered


def _undo_backfill(out: Output, calls: Table, failed: Cells, encoded: Cells, passphrase: str) -> list[int]:
    """Mend the rows of these calls. Returns the events that were put in front of those that were hashed."""
    heap, prepended = out.heap, list[int]()
    starts, stops = calls["start"][failed].tolist(), calls["stop"][failed].tolist()
    spans = np.concatenate([encoded[start:stop] for start, stop in zip(starts, stops, strict=True)])
    waiting = iter(backfill.read_events(heap.array(spans, pa.binary()), passphrase))
    addresses = backfill.named_addresses(heap.array(calls["envelope_xdr"][failed], pa.binary()))
    for row, start, stop, named in zip(failed.tolist(), starts, stops, addresses, strict=True):
        events = [next(waiting) for _ in range(start, stop)]
        call_hash, return_value = (
            heap.read(calls["call_hash"][row]),
            heap.read(calls["return_value_xdr"][row]),
        )
        if calls["version"][row] == RESTORING_PROTOCOL:
            if count := backfill.count_prepended(call_hash, return_value, events):
                array = (len(events) - count).to_bytes(4) + b"".join(event.xdr for event in events[count:])
                calls["events_xdr"][row] = heap.add(array)
                calls["hash"][row] = heap.add(sha256(return_value + array).digest())
                prepended += range(start, start + count)
        elif any(event.is_rewritable for event in events):
            if backfill.is_undone(call_hash, return_value, events, named):
                calls["hash"][row] = calls["call_hash"][row]
            else:
                calls["subject"][row] = out.text("rewritten_call")
    return prepended


def _problem(error: int) -> str:
    return _PROBLEMS.get(error) or f"An event of this call cannot be read. {describe(error)}"
