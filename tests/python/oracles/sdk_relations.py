"""The staged relations, worked out with stellar-sdk from the rows that `sdk_lake` gives."""

from collections import Counter, defaultdict

from stellar_sdk import StrKey, xdr

from oracles.sdk_lake import claim_atoms, inner_transaction, operation_results


def relations(lake):
    """{relation: rows as tuples}, with every need and without `census` and `hashes`."""
    staged = {"ledgers": [], "transactions": [], "operations": [], "events": []}
    for sequence, digest, previous, seconds, _, header, _, _, events, _, has_classic, *_ in lake["ledgers"]:
        closed_at, count = _closed_at(header, seconds), events if has_classic else None
        staged["ledgers"].append((sequence, digest.hex(), previous.hex(), closed_at, header, count))

    calls = {(row[0], row[1]) for row in lake["transactions"] if row[6]}
    emitted = defaultdict(list)
    for sequence, index, tx_hash, op_index, event_index, *content in lake["contract_events"]:
        origin = "call" if (sequence, index) in calls else "classic"
        staged["events"].append(
            (sequence, index, tx_hash.hex(), True, op_index, event_index, origin, None, *content)
        )
        emitted[sequence, index].append(content)

    outcomes = {}
    for sequence, index, tx_hash, is_successful, envelope, result, returned in lake["transactions"]:
        place, outcomes[sequence, index] = (sequence, index, tx_hash.hex()), is_successful
        events_xdr = returned and _event_array(emitted[sequence, index])
        staged["transactions"].append((*place, is_successful, envelope, result, events_xdr))
        if is_successful:
            staged["operations"] += [(*place, *row, None) for row in _operations(envelope, result)]

    counts = Counter()
    for sequence, index, tx_hash, stage, _, *content in lake["fee_events"]:
        group, place = (sequence, stage, stage == 1 and index), (sequence, index, tx_hash.hex())
        staged["events"].append(
            (*place, outcomes[sequence, index], None, counts[group], "fee", stage, *content)
        )
        counts[group] += 1
    staged["changed_keys"] = [(row[0], row[1].hex(), *row[2:]) for row in lake["contract_data_keys"]]
    return staged


def _closed_at(header, seconds):
    extension = xdr.LedgerHeader.from_xdr_bytes(header).scp_value.ext
    value = extension.signed_ms_value or extension.proposed_ms_value
    return value.close_time_ms.time_point_ms.uint64 if value else 1000 * seconds


def _event_array(contents):
    events = []
    for contract, kind, topics, data in contents:
        emitter = contract and xdr.ContractID(xdr.Hash(StrKey.decode_contract(contract)))
        *topics, data = map(xdr.SCVal.from_xdr_bytes, [*topics, data])
        body = xdr.ContractEventBody(0, xdr.ContractEventV0(topics, data))
        events.append(xdr.ContractEvent(xdr.ExtensionPoint(0), emitter, xdr.ContractEventType(kind), body))
    return len(events).to_bytes(4) + b"".join(event.to_xdr_bytes() for event in events)


def _operations(envelope, result):
    transaction = inner_transaction(xdr.TransactionEnvelope.from_xdr_bytes(envelope))
    outcomes = operation_results(xdr.TransactionResult.from_xdr_bytes(result))
    for index, (operation, outcome) in enumerate(zip(transaction.operations, outcomes, strict=True)):
        if claim_atoms(outcome):
            yield index, _source(transaction, operation), None, outcome.to_xdr_bytes()
        if operation.body.invoke_host_function_op:
            yield index, _source(transaction, operation), operation.body.to_xdr_bytes(), None


def _source(transaction, operation):
    account = operation.source_account or getattr(transaction, "source_account", None)
    key = (account.ed25519 or account.med25519.ed25519) if account else transaction.source_account_ed25519
    return StrKey.encode_ed25519_public_key(key.uint256)
