"""From the lake's rows of some whole ledgers to the staged relations, wherever those rows were read."""

import numpy as np

from stellar_completeness.lake.cells import Rows, Table, select
from stellar_completeness.staging.census import stage_census
from stellar_completeness.staging.copies import without_copies
from stellar_completeness.staging.events import stage_events, stage_fee_events
from stellar_completeness.staging.headers import stage_headers
from stellar_completeness.staging.output import Output
from stellar_completeness.staging.request import Request, Step
from stellar_completeness.staging.transactions import stage_transactions


def stage_rows(rows: Rows, request: Request) -> Step:
    """The rows may be in any order, and hold copies."""
    out, tables, conflicts = Output(rows.heap), {}, {}
    for name in ("ledgers", *request.lake_tables):
        tables[name], conflicts[name] = without_copies(rows.heap, name, rows.tables[name])
    ledgers = stage_headers(out, tables.pop("ledgers"), request)

    sequences = ledgers["ledger_sequence"]
    is_whole = sequences >= request.factories_below
    if not is_whole.all() and "contract_events" in tables:
        # Down there, events were read only where a factory has one.
        is_whole |= np.isin(sequences, tables["contract_events"]["ledger_sequence"])
    if len(conflicting := conflicts.pop("ledgers")):
        is_whole &= ~np.isin(sequences, conflicting)
        versions = {"ledger_sequence": np.unique(conflicting)}
        out.add("census", versions, lake_table="ledgers", is_conflicting=1, is_absent=0)
    if not is_whole.any():
        return out.batches()

    ledgers = select(ledgers, is_whole)
    tables = {name: _of_ledgers(table, ledgers) for name, table in tables.items()}
    transactions = stage_transactions(out, ledgers, tables["transactions"], request)
    if "contract_events" in tables:
        transactions["events_xdr"] = stage_events(
            out, ledgers, transactions, tables["contract_events"], request
        )
    if "fee_events" in tables:
        stage_fee_events(out, transactions, tables["fee_events"], request)
    if "contract_data_keys" in tables:
        keys = tables["contract_data_keys"]
        out.add("changed_keys", keys, tx_hash=out.hex(keys["tx_hash"]))
    if "transactions" in request.needs:
        texts = out.hex(transactions["tx_hash"])
        out.add("transactions", transactions, tx_hash=texts, is_successful=transactions["has_succeeded"])
    stage_census(out, ledgers, tables, conflicts)
    return out.batches()


def _of_ledgers(table: Table, ledgers: Table) -> Table:
    """The rows that belong to these ledgers, each with the row of its `ledger`."""
    sequences = ledgers["ledger_sequence"]
    places = sequences.searchsorted(table["ledger_sequence"]).clip(max=len(sequences) - 1)
    return select(table | {"ledger": places}, sequences[places] == table["ledger_sequence"])
