"""Wrap operations in hashed transactions: the envelope, the result and the meta."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from stellar_sdk import Network

from benchmarks.workload import entries, scval
from benchmarks.workload.mixes import Kind
from benchmarks.workload.operation import Event, Operations
from benchmarks.workload.population import NATIVE, Draw, Keys, Population
from benchmarks.workload.templates import Matrix, Xdr, array, int64, opaque, pack, sha256

NETWORK_ID = hashlib.sha256(Network.PUBLIC_NETWORK_PASSPHRASE.encode()).digest()
TRANSACTION, FEE_BUMP = 2, 5


@dataclass(frozen=True)
class Run:
    """`length` consecutive operations in each transaction, from index `first` on."""

    operations: Operations
    first: int
    length: int


@dataclass(frozen=True)
class Transactions:
    kind: Kind
    runs: list[Run]
    source: Keys
    fee: int
    result_code: int
    hashes: Matrix
    envelopes: Matrix
    result_pairs: Matrix
    processing: Matrix

    @property
    def operation_count(self) -> int:
        return sum(run.length for run in self.runs)

    @property
    def is_soroban(self) -> bool:
        return self.runs[0].operations.invocation is not None


def make_transactions(population: Population, kind: Kind, count: int) -> Transactions:
    draw = Draw(population, count)
    source = draw.accounts()
    runs: list[Run] = []
    for recipe, length in kind.runs:
        operations = recipe(Draw(population, count * length), source.take(np.arange(count).repeat(length)))
        runs.append(Run(operations, sum(run.length for run in runs), length))
    fee = 100 * sum(run.length for run in runs)

    hashes, envelopes = _sign(draw, TRANSACTION, _transaction(draw, source, fee, runs))
    result_code = 0 if kind.is_successful else -1
    result: Xdr = int64(fee), result_code, _each_operation(count, runs, operation_result), 0
    if kind.is_fee_bump:
        result_code = 1 if kind.is_successful else -13
        result = int64(2 * fee), result_code, hashes, result, 0
        hashes, envelopes = _sign(draw, FEE_BUMP, (0, draw.accounts().raw, int64(2 * fee), envelopes, 0))
    result_pairs = draw.pack((hashes, result))
    processing = (
        0,
        result_pairs,
        array(entries.account(draw, source)),
        _meta(draw, kind, source, fee, runs),
        0,
    )
    return Transactions(
        kind, runs, source, fee, result_code, hashes, envelopes, result_pairs, draw.pack(processing)
    )


def operation_body(operations: Operations) -> Xdr:
    return operations.type_code, operations.body


def operation_result(operations: Operations) -> Xdr:
    return 0, operations.type_code, operations.result


def _each_operation(count: int, runs: list[Run], part: Callable[[Operations], Xdr]) -> Xdr:
    members = [pack(count * run.length, part(run.operations)).reshape(count, -1) for run in runs]
    return sum(run.length for run in runs), members


def _transaction(draw: Draw, source: Keys, fee: int, runs: list[Run]) -> Xdr:
    time_bounds = 1, int64(0), int64(draw.integers(2**31, 2**31 + 60))
    operations = _each_operation(draw.rows, runs, lambda made: (1, 0, made.source.raw, operation_body(made)))
    invocation = runs[0].operations.invocation
    extension = (1, 0, invocation.footprint, 5_000_000, 1_000, 1_000, int64(fee)) if invocation else 0
    return 0, source.raw, fee, int64(draw.integers(2**57, 2**58)), time_bounds, 0, operations, extension


def _sign(draw: Draw, envelope_type: int, transaction: Xdr) -> tuple[Matrix, Matrix]:
    """Signatures are random bytes: no ledger hash depends on their being valid."""
    tagged = draw.pack((envelope_type, transaction))
    signatures = array([(draw.noise(4), opaque(draw.noise(64)))])
    return sha256(draw.pack((NETWORK_ID, tagged))), draw.pack((tagged, signatures))


def _meta(draw: Draw, kind: Kind, source: Keys, fee: int, runs: list[Run]) -> Xdr:
    def operation_meta(made: Operations) -> Xdr:
        return 0, array(made.changes), array([event.xdr() for event in made.events])

    operations = _each_operation(draw.rows, runs, operation_meta) if kind.is_successful else 0
    fee_event = Event.named(draw.assets(NATIVE).contract, "fee", [scval.account(source)], scval.i128(fee))
    soroban_meta: Xdr = 0
    diagnostics: list[Xdr] = []
    if invocation := runs[0].operations.invocation:
        return_value = (1, invocation.return_value) if kind.is_successful else 0
        soroban_meta = 1, 1, 0, int64(fee), int64(0), int64(0), return_value
        diagnostics = invocation.diagnostics
    before = array(entries.account(draw, source))
    return 4, 0, before, operations, 0, soroban_meta, array([(0, fee_event.xdr())]), array(diagnostics)
