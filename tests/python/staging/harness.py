"""Stages ledgers as `verify` does, and reads the result as its checks do."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from stellar_sdk import MuxedAccount, xdr

from fixtures.chain import PUBNET, Chain
from fixtures.operations import Atom, Call, Event, Payment, Trade, Write, emit
from fixtures.transactions import Tx
from fixtures.values import ALICE, BOB, GOLD, TOKEN_A, TOKEN_B, digest, i128, string, struct, symbol
from oracles.sdk_lake import lake_rows
from oracles.sdk_relations import relations
from stellar_completeness.lake.inputs import RawObject
from stellar_completeness.lake.loader import load
from stellar_completeness.staging.batches import Request, stage
from stellar_completeness.staging.relations import NEEDS, RELATIONS
from stellar_completeness.staging.stores import open_ledgers

FIRST = Chain.first
EVERY_LEDGER = ((1, 2**32 - 1),)
PAID = Event(TOKEN_A, [symbol("paid"), i128(1)], struct(amount=i128(2)))
SYNCED = Event(TOKEN_B, [string("Pool"), symbol("synced")], i128(3))
UPGRADED = Event(TOKEN_A, [symbol("executable_update")], type=xdr.ContractEventType.SYSTEM)


class Staged:
    def __init__(self, batches):
        self.batches, self.tables = list(batches), {}
        for name, schema in RELATIONS.items():
            table = self.tables[name] = pa.concat_tables(batch.tables[name] for batch in self.batches)
            assert table.schema == schema
            table.validate(full=True)

    def rows(self, relation, *columns, **where):
        table = self.tables[relation]
        for column, value in where.items():
            table = table.filter(pc.equal(table[column], value))
        return list(
            zip(*(table[column].to_pylist() for column in columns or table.column_names), strict=True)
        )

    def column(self, relation, column, **where):
        return [value for (value,) in self.rows(relation, column, **where)]

    @property
    def ledgers(self):
        return self.tables["ledgers"]["ledger_sequence"].to_pylist()

    @property
    def failed_hashes(self):
        rows = self.tables["hashes"].to_pylist()
        return [row for row in rows if row["committed"] is None or row["committed"] != row["recomputed"]]

    @property
    def faults(self):
        """(ledger, a subject that fails, or a lake table that is miscounted or in conflict)."""
        found = {(row["ledger_sequence"], row["subject"]) for row in self.failed_hashes}
        for ledger, table, counted, held, is_conflicting, _ in self.rows("census"):
            if is_conflicting or counted != held:
                found.add((ledger, f"{'conflict' if is_conflicting else 'census'} of {table}"))
        return found

    def assert_holds(self, expected):
        for name, rows in expected.items():
            assert as_bag(self.rows(name)) == as_bag(rows), name
        assert self.faults == set()
        for subject in ("header", "results"):
            assert self.column("hashes", "ledger_sequence", subject=subject) == self.ledgers


def as_bag(rows):
    return Counter(tuple(tuple(cell) if type(cell) is list else cell for cell in row) for row in rows)


def request(needs=NEEDS, passphrase=PUBNET, has_hash_proof=True, **options):
    return Request(frozenset(needs), passphrase, has_hash_proof, **options)


def staged(location, spans=EVERY_LEDGER, **options):
    return Staged(stage(open_ledgers(str(location), None, retries=1), spans, request(**options)))


def expected(ledgers):
    return relations(lake_rows([ledger.meta for ledger in ledgers], PUBNET))


def loaded(ledgers, folder, passphrase=PUBNET, **options):
    load(
        [RawObject(str(one.sequence), one.meta.to_xdr_bytes) for one in ledgers],
        folder,
        passphrase,
        **options,
    )
    return folder


def edit_lake(lake, table, edit):
    """`edit` gives a list of rows in place of each one."""
    for path in (lake / table).glob("*/*.parquet"):
        held = pq.ParquetFile(path).read()
        pq.write_table(
            pa.Table.from_pylist([new for row in held.to_pylist() for new in edit(row)], held.schema), path
        )
    return lake


def with_header(chain, edit):
    """Edit the last ledger's header, and hash it again."""
    ledger = chain.ledgers.pop()
    edit(ledger.header)
    entry = (ledger.meta.v2 or ledger.meta.v1 or ledger.meta.v0).ledger_header
    entry.hash = xdr.Hash(digest(ledger.header.to_xdr_bytes()))
    chain.ledgers.append(replace(ledger, hash=entry.hash.hash))


def payments(count, **settings):
    chain = Chain(**settings)
    for amount in range(1, count + 1):
        chain.close(Payment(amount))
    return chain


def varied(**settings):
    """Five ledgers with every kind of row, in every version of meta."""
    chain = Chain(**settings)
    trade, by_bob = (
        Trade([Atom(1, 2)]),
        Trade([Atom(3, 4, sold=GOLD)], source=MuxedAccount(BOB, 5).account_muxed),
    )
    muxed = MuxedAccount(ALICE, 9).account_muxed
    classic = [Tx(Payment(), trade, Trade([]), by_bob, source=muxed, fee_bump=bump) for bump in (False, True)]
    classic += [Tx(trade, fails=True), Tx(trade, is_rejected=True), Payment()]
    write = Call(TOKEN_A, writes=[Write(TOKEN_A, string(key), i128(1)) for key in "ba"], returns=i128(7))
    odd = emit(PAID, UPGRADED, Event(TOKEN_A, []), Event(None, [symbol("anonymous")]), PAID)
    calls = [odd, Tx(emit(SYNCED), fee_bump=True), Tx(emit(PAID), fails=True), write]
    for chain.meta_version, transactions in (
        (2, classic),
        (3, classic + calls),
        (4, []),
        (4, calls + classic),
    ):
        chain.close(*transactions)
    for step in chain.close(*calls).meta.v2.tx_processing[1:]:
        fees = step.tx_apply_processing.v4.events
        fees += [xdr.TransactionEvent(xdr.TransactionEventStage(stage), fees[0].event) for stage in (1, 1, 2)]
    return chain
