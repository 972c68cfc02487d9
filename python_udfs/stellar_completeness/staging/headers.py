"""Stages `ledgers`, and the hashes that tie its columns to the headers."""

import numpy as np

from stellar_completeness.lake.cells import NULL, Table, select
from stellar_completeness.proof.headers import read_headers
from stellar_completeness.staging.output import Output
from stellar_completeness.staging.request import Request
from stellar_completeness.xdr.problems import describe

_NULL_FLAG = 1


def stage_headers(out: Output, ledgers: Table, request: Request) -> Table:
    """Returns the ledgers with their headers' `applied_version` and `results_hash`."""
    headers = read_headers(out.heap, ledgers["header_xdr"])
    seconds = ledgers["close_time"]
    has_all_events = (ledgers["has_classic_events"] == 1) & (ledgers["is_soroban_only"] == 0)
    out.add(
        "ledgers",
        ledgers,
        ledger_hash=out.hex(ledgers["ledger_hash"]),
        previous_hash=out.hex(ledgers["previous_hash"]),
        closed_at=np.where(seconds == NULL, NULL, 1000 * seconds + headers["milliseconds"].clip(min=0)),
        event_count=np.where(has_all_events, ledgers["event_count"], NULL),
    )
    if request.has_hash_proof:
        _prove(out, ledgers, headers)
    return ledgers | {name: headers[name] for name in ("applied_version", "results_hash")}


def _prove(out: Output, ledgers: Table, headers: Table) -> None:
    errors = np.where(ledgers["is_soroban_only"] == NULL, _NULL_FLAG, headers["error"])
    digests, problems = np.where(errors, NULL, headers["hash"]), out.sentences(errors, _problem)
    out.add(
        "hashes",
        ledgers,
        subject="header",
        committed=ledgers["ledger_hash"],
        recomputed=digests,
        problem=problems,
    )
    is_read = headers["error"] == 0
    ledgers, headers = select(ledgers, is_read), select(headers, is_read)
    for column in ("ledger_sequence", "previous_hash", "close_time", "protocol_version"):
        stated, read = (
            table[column] if column == "previous_hash" else out.numbers(table[column])
            for table in (ledgers, headers)
        )
        out.add("hashes", ledgers, subject=column, committed=stated, recomputed=read)


def _problem(error: int) -> str:
    return (
        "is_soroban_only is null." if error == _NULL_FLAG else f"The header cannot be read. {describe(error)}"
    )
