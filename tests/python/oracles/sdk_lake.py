"""The lake's rows for a ledger, worked out from stellar-sdk's objects."""

from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq
from stellar_sdk import Address, StrKey, xdr

TABLES = ("ledgers", "transactions", "contract_events", "fee_events", "contract_data_keys")


class Unpaired(Exception):
    """The ledger's results and envelopes do not match one to one."""


def lake_rows(metas, passphrase):
    """{table: rows as tuples} for LedgerCloseMeta objects."""
    tables = {table: [] for table in TABLES}
    for meta in metas:
        _add_ledger(tables, meta.v0 or meta.v1 or meta.v2, passphrase)
    return tables


def read_lake(lake):
    paths = {
        table: sorted((lake / table).glob("*/*.parquet"), key=lambda path: path.name) for table in TABLES
    }
    return {table: pa.concat_tables(pq.ParquetFile(path).read() for path in paths[table]) for table in TABLES}


def as_rows(tables):
    return {name: [tuple(row.values()) for row in table.to_pylist()] for name, table in tables.items()}


def inner_transaction(envelope):
    return (envelope.v0 or envelope.v1 or envelope.fee_bump.tx.inner_tx.v1).tx


def operation_results(result):
    inner = result.result.inner_result_pair
    return (inner.result if inner else result).result.results or []


def claim_atoms(operation_result):
    arms = vars(operation_result.tr).values() if operation_result.tr else ()
    success = next((arm.success for arm in arms if getattr(arm, "success", None)), None)
    atoms = getattr(success, "offers", None) or getattr(success, "offers_claimed", [])
    return [atom.v0 or atom.order_book or atom.liquidity_pool for atom in atoms]


def _add_ledger(tables, ledger, passphrase):
    header = ledger.ledger_header.header
    sequence = header.ledger_seq.uint32
    envelopes = [(_hash(envelope, passphrase), envelope) for envelope in _envelopes(ledger.tx_set)]
    hashes = [step.result.transaction_hash.hash for step in ledger.tx_processing]
    if sorted(hashes) != sorted(tx_hash for tx_hash, _ in envelopes):
        raise Unpaired
    by_hash, events_before = dict(envelopes), len(tables["contract_events"])
    trades = sum(
        _add_transaction(tables, sequence, index, step, by_hash[hashes[index]])
        for index, step in enumerate(ledger.tx_processing)
    )
    metas = [step.tx_apply_processing.v4 for step in ledger.tx_processing]
    indexed = [row for row in tables["contract_events"][events_before:] if row[5] and row[6] == 1 and row[7]]
    has_classic_events = not metas or (all(metas) and any(meta.events for meta in metas))
    tables["ledgers"].append(
        (
            sequence,
            ledger.ledger_header.hash.hash,
            header.previous_ledger_hash.hash,
            _signed(header.scp_value.close_time.time_point.uint64, 64),
            _signed(header.ledger_version.uint32, 32),
            header.to_xdr_bytes(),
            len(hashes),
            sum(len(inner_transaction(envelope).operations) for _, envelope in envelopes),
            len(indexed),
            trades,
            has_classic_events,
            False,
            len(tables["contract_events"]) - events_before - len(indexed),
            sum(len(meta.events) for meta in metas) if has_classic_events else None,
        )
    )


def _signed(number, bits):
    return number - (number >> (bits - 1) << bits)


def _add_transaction(tables, sequence, index, step, envelope):
    """Returns its number of trades."""
    tx_hash, result, meta = step.result.transaction_hash.hash, step.result.result, step.tx_apply_processing
    is_successful = result.result.code.name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")
    results = operation_results(result) if is_successful else []
    body = meta.v1 or meta.v2 or meta.v3 or meta.v4 or meta
    soroban = getattr(body, "soroban_meta", None)
    is_call = any(outcome.tr and outcome.tr.invoke_host_function_result for outcome in results)
    returned = is_call and soroban and soroban.return_value
    blobs = (envelope.to_xdr_bytes(), result.to_xdr_bytes(), returned.to_xdr_bytes() if returned else None)
    tables["transactions"].append((sequence, index, tx_hash, is_successful, *blobs))
    for event_index, fee in enumerate(meta.v4.events if meta.v4 else ()):
        place = (sequence, index, tx_hash, fee.stage.value, event_index)
        tables["fee_events"].append((*place, *_content(fee.event)))
    if not is_successful:
        return 0

    event_lists = (
        [soroban.events] if meta.v3 and soroban else [op.events for op in body.operations if meta.v4]
    )
    for op_index, events in enumerate(event_lists):
        for event_index, event in enumerate(events):
            place = (sequence, index, tx_hash, op_index, event_index)
            tables["contract_events"].append((*place, *_content(event)))
    for op_index, operation in enumerate(body.operations):
        for entry in _changed_data(operation.changes.ledger_entry_changes):
            owner = Address.from_xdr_sc_address(entry.contract).address
            tables["contract_data_keys"].append(
                (sequence, tx_hash, op_index, owner, entry.key.to_xdr_bytes())
            )
    atoms = [atom for outcome in results for atom in claim_atoms(outcome)]
    return sum(bool(atom.amount_sold.int64 or atom.amount_bought.int64) for atom in atoms)


def _content(event):
    emitter = event.contract_id and StrKey.encode_contract(event.contract_id.contract_id.hash)
    topics = [topic.to_xdr_bytes() for topic in event.body.v0.topics]
    return emitter, event.type.value, topics, event.body.v0.data.to_xdr_bytes()


def _changed_data(changes):
    earlier = [(change.state or change.restored) for change in changes]
    before = [entry.data.contract_data for entry in earlier if entry]
    written = [(change.created or change.updated) for change in changes]
    after = [entry.data.contract_data for entry in written if entry]
    return [entry for entry in after if entry and entry.key.str and entry not in before]


def _envelopes(tx_set):
    if isinstance(tx_set, xdr.TransactionSet):
        yield from tx_set.txs
        return
    for phase in tx_set.v1_tx_set.phases:
        for component in phase.v0_components or []:
            yield from component.txs_maybe_discounted_fee.txs
        for stage in phase.parallel_txs_component.execution_stages if phase.v == 1 else []:
            for cluster in stage.parallel_tx_execution_stage:
                yield from cluster.dependent_tx_cluster


def _hash(envelope, passphrase):
    if envelope.v0:
        payload = xdr.EnvelopeType.ENVELOPE_TYPE_TX.to_xdr_bytes() + bytes(4) + envelope.v0.tx.to_xdr_bytes()
    else:
        payload = envelope.type.to_xdr_bytes() + (envelope.v1 or envelope.fee_bump).tx.to_xdr_bytes()
    return sha256(sha256(passphrase.encode()).digest() + payload).digest()
