"""Deal transactions into consecutive ledgers, and close each with a correctly hashed header."""

import hashlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.workload.mixes import Kind
from benchmarks.workload.population import Population
from benchmarks.workload.templates import Integers
from benchmarks.workload.transactions import Transactions, make_transactions

PROTOCOL_VERSION = 26
TOTAL_COINS, FEE_POOL, BASE_FEE, BASE_RESERVE = 1_054_439_020_873_472_865, 90_000_000_000_000, 100, 5_000_000


@dataclass(frozen=True)
class Placed:
    transactions: Transactions
    ledger: Integers
    tx_index: Integers


@dataclass(frozen=True)
class Ledger:
    sequence: int
    hash: bytes
    previous_hash: bytes
    meta: bytes


def close_time(ledger: Integers) -> Integers:
    return 1_466_000_000 + 5 * ledger


def deal(population: Population, mix: list[Kind], sequences: range) -> list[Placed]:
    counts = [int(population.random.poisson(kind.per_ledger * len(sequences))) for kind in mix]
    made = [make_transactions(population, k, count) for k, count in zip(mix, counts, strict=True) if count]
    ledger = population.random.integers(sequences.start, sequences.stop, sum(counts))
    order = np.lexsort((population.random.random(len(ledger)), ledger))
    tx_index = np.empty_like(ledger)
    tx_index[order] = np.arange(len(ledger)) - np.searchsorted(ledger[order], ledger[order])
    bounds = np.cumsum([len(transactions.hashes) for transactions in made])[:-1]
    return list(map(Placed, made, np.split(ledger, bounds), np.split(tx_index, bounds)))


def close(population: Population, dealt: list[Placed], sequences: range, previous: bytes) -> Iterator[Ledger]:
    members: dict[int, list[tuple[int, Transactions, int]]] = {sequence: [] for sequence in sequences}
    for placed in dealt:
        for row, (ledger, tx_index) in enumerate(
            zip(placed.ledger.tolist(), placed.tx_index.tolist(), strict=True)
        ):
            members[ledger].append((tx_index, placed.transactions, row))
    for sequence in sequences:
        applied = [(made, row) for _, made, row in sorted(members[sequence])]
        count = _words(len(applied))
        transaction_set = _transaction_set(applied, previous)
        results = b"".join([count, *(made.result_pairs[row].data for made, row in applied)])
        header = _header(population, sequence, previous, transaction_set, results)
        ledger_hash = hashlib.sha256(header).digest()
        opening = [_words(2, 0), ledger_hash, header, _words(0), transaction_set, count]
        meta = b"".join(
            [*opening, *(made.processing[row].data for made, row in applied), _words(0, 0, 0, 0, 0)]
        )
        yield Ledger(sequence, ledger_hash, previous, meta)
        previous = ledger_hash


def _words(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def _transaction_set(applied: list[tuple[Transactions, int]], previous: bytes) -> bytes:
    """A classic phase and a parallel Soroban phase, each in hash order and so not in apply order."""
    classic: list[memoryview] = []
    soroban: list[memoryview] = []
    for made, row in sorted(applied, key=lambda member: member[0].hashes[member[1]].tobytes()):
        (soroban if made.is_soroban else classic).append(made.envelopes[row].data)
    classic_phase = _words(0, 1, 0, 1, 0, BASE_FEE, len(classic))
    soroban_phase = _words(1, 1, 0, BASE_FEE, 1, 1, len(soroban)) if soroban else _words(1, 0, 0)
    return b"".join([_words(1), previous, _words(2), classic_phase, *classic, soroban_phase, *soroban])


def _header(population: Population, sequence: int, previous: bytes, tx_set: bytes, results: bytes) -> bytes:
    noise = population.random.bytes
    closed_at = int(close_time(np.array(sequence)))
    return b"".join(
        [
            _words(PROTOCOL_VERSION) + previous,
            hashlib.sha256(tx_set).digest() + _words(0, closed_at, 0),
            _words(1, 0) + noise(32) + _words(64) + noise(64),
            hashlib.sha256(results).digest() + noise(32),
            struct.pack(">IqqIQ", sequence, TOTAL_COINS, FEE_POOL, 278, 2 * 10**9),
            _words(BASE_FEE, BASE_RESERVE, 1000) + bytes(4 * 32) + _words(0),
        ]
    )
