"""Reads ledgers as an indexer on stellar-sdk would. It shares no code with the product."""

import gc
import gzip
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256

from stellar_sdk import Address, Asset, Network, StrKey, scval, xdr

NETWORK = sha256(Network.PUBLIC_NETWORK_PASSPHRASE.encode()).digest()


@dataclass
class Ledger:
    entry: xdr.LedgerHeaderHistoryEntry
    transactions: list = field(default_factory=list)

    def __post_init__(self):
        self.header = self.entry.header
        self.sequence = self.header.ledger_seq.uint32
        self.second = self.header.scp_value.close_time.time_point.uint64
        self.time = datetime.fromtimestamp(self.second, UTC)


@dataclass
class Transaction:
    ledger: Ledger
    number: int  # from 1
    envelope: xdr.TransactionEnvelope
    step: xdr.TransactionResultMetaV1

    def __post_init__(self):
        self.hash, self.result = self.step.result.transaction_hash.hash, self.step.result.result
        self.id = self.ledger.sequence << 32 | self.number << 12
        self.is_successful = self.result.result.code.value >= 0
        self.body = (self.envelope.v1 or self.envelope.fee_bump.tx.inner_tx.v1).tx
        self.account = account(self.body.source_account)


@dataclass
class Operation:
    tx: Transaction
    index: int
    whole: xdr.Operation
    outcome: object  # the arm of its result, if the transaction succeeded

    def __post_init__(self):
        self.ledger, self.id, self.body = self.tx.ledger, self.tx.id + self.index + 1, self.whole.body
        self.account = account(self.whole.source_account) if self.whole.source_account else self.tx.account


@dataclass
class Event:
    tx: Transaction
    op_index: int | None
    index: int
    id: str
    whole: xdr.ContractEvent

    def __post_init__(self):
        self.ledger, self.key = self.tx.ledger, self.whole.contract_id.contract_id.hash
        self.contract = StrKey.encode_contract(self.key)
        self.topics, self.data = self.whole.body.v0.topics, self.whole.body.v0.data
        self.name = plain(self.topics[0]) if self.topics else None


class Chain:
    def __init__(self, metas):
        self.ledgers, self.transactions, self.operations, self.events = [], [], [], []
        for meta in metas:
            self.ledgers.append(ledger := Ledger(meta.v2.ledger_header))
            envelopes, counts = {_hash(it): it for it in _envelopes(meta.v2.tx_set)}, Counter()
            for number, step in enumerate(meta.v2.tx_processing, 1):
                tx = Transaction(ledger, number, envelopes[step.result.transaction_hash.hash], step)
                ledger.transactions.append(tx)
                self.transactions.append(tx)
                self._add_operations(tx)
                self._add_fees(tx, counts)

    def _add_operations(self, tx):
        inner = tx.result.result.inner_result_pair
        results = (inner.result if inner else tx.result).result.results
        for index, whole in enumerate(tx.body.operations):
            arms = (
                [arm for name, arm in vars(results[index].tr).items() if name != "type" and arm]
                if tx.is_successful
                else [None]
            )
            self.operations.append(Operation(tx, index, whole, arms[0]))
            for at, event in enumerate(
                tx.step.tx_apply_processing.v4.operations[index].events if tx.is_successful else ()
            ):
                self.events.append(Event(tx, index, at, f"{tx.id + index:019}-{at:010}", event))

    def _add_fees(self, tx, counts):
        """RPC places them before all transactions, after their own, or after all."""
        for fee in tx.step.tx_apply_processing.v4.events:
            start = tx.ledger.sequence << 32
            place = (start, tx.id + 4095, start + (0xFFFFF << 12))[fee.stage.value]
            self.events.append(Event(tx, None, counts[place], f"{place:019}-{counts[place]:010}", fee.event))
            counts[place] += 1

    def until(self, last):
        earlier = Chain([])
        earlier.ledgers = [it for it in self.ledgers if it.sequence <= last]
        for name in ("transactions", "operations", "events"):
            setattr(earlier, name, [it for it in getattr(self, name) if it.ledger.sequence <= last])
        return earlier

    def payments(self):
        """Each successful classic payment of any kind: its operation, receiver, asset and amount."""
        for op in (op for op in self.operations if op.outcome):
            body = op.body
            if it := body.payment_op:
                yield op, account(it.destination), asset(it.asset), it.amount.int64
            elif it := body.path_payment_strict_receive_op:
                yield op, account(it.destination), asset(it.dest_asset), it.dest_amount.int64
            elif it := body.path_payment_strict_send_op:
                yield op, account(it.destination), asset(it.dest_asset), op.outcome.success.last.amount.int64

    def trades(self):
        """Each claimed offer or pool, with its operation and its place among that operation's."""
        for op in self.operations:
            success = getattr(op.outcome, "success", None)
            for order, atom in enumerate(
                getattr(success, "offers", None) or getattr(success, "offers_claimed", ())
            ):
                yield op, order, atom.order_book or atom.liquidity_pool


@cache
def real_run(realdata):
    gc.disable()  # it would look through millions of the SDK's objects
    try:
        files = sorted((realdata / "ledger-meta/pubnet/run").iterdir())
        return Chain(xdr.LedgerCloseMeta.from_xdr_bytes(gzip.decompress(file.read_bytes())) for file in files)
    finally:
        gc.enable()


def account(muxed):
    return StrKey.encode_ed25519_public_key((muxed.ed25519 or muxed.med25519.ed25519).uint256)


def asset(given):
    """Its code and issuer, which lumens lack."""
    credit = given.alpha_num4 or given.alpha_num12
    read = Asset.from_xdr_object(given)
    return (read.code, read.issuer) if credit else (None, None)


def plain(value):
    """Integers as numbers, and bytes as hex."""
    return _json(scval.to_native(value), bytes.hex)


def javascript(value):
    """As `scValToNative` gives it, with bigints as strings."""
    if value.vec:
        return [javascript(item) for item in value.vec.sc_vec]
    if value.map:
        return {str(plain(entry.key)): javascript(entry.val) for entry in value.map.sc_map}
    native = _json(scval.to_native(value), lambda raw: {"type": "Buffer", "data": list(raw)})
    return str(native) if type(native) is int and not (value.u32 or value.i32) else native


def _json(native, of_bytes):
    if isinstance(native, dict):
        return {str(_json(key, of_bytes)): _json(item, of_bytes) for key, item in native.items()}
    if isinstance(native, list):
        return [_json(item, of_bytes) for item in native]
    return (
        native.address
        if isinstance(native, Address)
        else of_bytes(native)
        if isinstance(native, bytes)
        else native
    )


def _envelopes(tx_set):
    for phase in tx_set.v1_tx_set.phases:
        for component in phase.v0_components or ():
            yield from component.txs_maybe_discounted_fee.txs
        for stage in phase.parallel_txs_component.execution_stages if phase.parallel_txs_component else ():
            for cluster in stage.parallel_tx_execution_stage:
                yield from cluster.dependent_tx_cluster


def _hash(envelope):
    tagged = envelope.type.to_xdr_bytes() + (envelope.v1 or envelope.fee_bump).tx.to_xdr_bytes()
    return sha256(NETWORK + tagged).digest()
