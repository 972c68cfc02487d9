"""Stages `census`: what each ledger counted, beside the rows that are held."""

import numpy as np

from stellar_completeness.lake.cells import NULL, SIZE, Cells, Table, select
from stellar_completeness.lake.rows import CONTRACT_EVENT
from stellar_completeness.staging.output import Output
from stellar_completeness.xdr.buffers import Flags


def stage_census(out: Output, ledgers: Table, tables: dict[str, Table], conflicts: dict[str, Cells]) -> None:
    sequences, is_soroban_only = ledgers["ledger_sequence"], ledgers["is_soroban_only"] == 1

    def count(table: str, is_held: Flags | slice = slice(None)) -> Cells:
        return np.bincount(tables[table]["ledger"][is_held], minlength=len(sequences))

    def add(table: str, counted: Cells, held: Cells, is_shown: Flags | None = None) -> None:
        rows = {"ledger_sequence": sequences, "counted": counted, "held": held}
        rows["is_conflicting"] = np.isin(sequences, conflicts[table]).astype(np.int64)
        out.add("census", rows if is_shown is None else select(rows, is_shown), lake_table=table, is_absent=0)

    def mark_absent(name: str, is_absent: Flags) -> None:
        out.add(
            "census",
            {"ledger_sequence": sequences[is_absent]},
            lake_table=name,
            is_conflicting=0,
            is_absent=1,
        )

    # A successful transaction without its envelope or its result has lost its operations.
    rows = tables["transactions"]
    has_envelope = (rows["envelope_xdr"] != NULL) | (rows.get("envelope_hash", NULL) != NULL)
    is_whole = (rows["result_xdr"] != NULL) & (has_envelope | is_soroban_only[rows["ledger"]])
    add(
        "transactions",
        ledgers["transaction_count"],
        count("transactions", is_whole | (rows["is_successful"] == 0)),
    )

    is_busy = (ledgers["transaction_count"] != 0) | (count("transactions") > 0)
    mark_absent("classic_transactions", is_busy & is_soroban_only)
    mark_absent("classic_events", is_busy & (is_soroban_only | (ledgers["has_classic_events"] != 1)))

    if "contract_events" in tables:
        rows, indexed, others = (
            tables["contract_events"],
            ledgers["event_count"],
            ledgers["other_event_count"],
        )
        is_indexed = (rows["event_type"] == CONTRACT_EVENT) & (rows["contract_id"] != NULL)
        held = count("contract_events", is_indexed & (rows["topics_xdr"] & SIZE > 0))
        # Format 1 counted only indexed events. If those are amiss, others must not make up the total.
        counts_all = (others != NULL) & (held == indexed)
        add(
            "contract_events",
            indexed + np.where(counts_all, others, 0),
            np.where(counts_all, count("contract_events"), held),
        )

    if "fee_events" in tables:
        counted, held = ledgers["fee_event_count"], count("fee_events")
        is_absent = is_busy & (counted == NULL)
        mark_absent("fee_events", is_absent)
        add("fee_events", np.where(counted == NULL, 0, counted), held, ~is_absent)
