"""A random chain on which a few sources are active, and what a faultless indexer makes of it."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from faults.expectations import ANY_SOURCE, EVERY_SOURCE, finding
from faults.stage import FIRST, Stage
from fixtures import ledger_tables, rare_shapes
from fixtures.backfill import BackfilledCall
from fixtures.operations import Event, Payment, emit
from fixtures.scenarios import (
    ABOVE_64_BITS,
    OPENINGS,
    SMALL,
    aquarius,
    blend,
    bridges,
    exchanges,
    phoenix,
    soroswap,
    vaults,
)
from fixtures.scenarios.common import token_transfer
from fixtures.transactions import Tx
from fixtures.values import contract, i128, symbol
from oracles.sdk_lake import claim_atoms

LENGTH = 70
# The contract that each factory announces in the first ledger.
CHILDREN = {
    "aquarius": aquarius.NEW_POOL,
    "blend": blend.POOL,
    "phoenix": phoenix.NEW_POOL,
    "sorocredit": vaults.COLLATERAL,
    "soroswap": soroswap.PAIR,
    "sushiswap_v3": exchanges.SUSHI_POOL,
}
OWNED = CHILDREN | {"cctp": bridges.FORWARDER, "comet": exchanges.COMET, "defindex": vaults.STRATEGY}
# A pool that no factory announced.
STRAY = contract("stray pool")
STRAY_TRADES = {
    "aquarius": lambda: emit(aquarius.swap(3, 4, STRAY)),
    "soroswap": lambda: emit(soroswap.sync(STRAY), soroswap.swap(3, 4, pair=STRAY)),
}


@cache
def rare_transactions():
    """Less those that trade with no row stated for it, and a call that only an earlier protocol allows."""

    def fits(given):
        tx = getattr(given, "tx", given)
        operations = tx.operations if isinstance(tx, Tx) else [tx]
        return not any(isinstance(it, BackfilledCall) or claim_atoms(it.result()) for it in operations)

    return list(
        filter(
            fits, [*rare_shapes.every_operation(), *rare_shapes.transaction_shapes(), *rare_shapes.calls()]
        )
    )


class History:
    """`spared` are the ledgers whose loss would hide something else, or merge with it."""

    def __init__(self, random):
        self.random = random
        drawn = {
            *random.sample(sorted(ANY_SOURCE), 3),
            *random.sample([*ledger_tables.TABLES, *STRAY_TRADES], 2),
        }
        self.sources, self.players = sorted(drawn), sorted(drawn & EVERY_SOURCE)
        self.takes_all_events = "contract_events" in drawn and random.random() < 0.7
        self.stray_source = next((source for source in self.sources if source in STRAY_TRADES), None)
        self.stage = Stage(None, self.players, {}, name=f"history {random.random()}")
        self.spared, self.stray_ledgers, self.rivals = {FIRST + 1}, [], []
        self.active = defaultdict(set)  # by source, the ledgers in which it may have events or calls
        self.unknown_shapes = defaultdict(list)

        opening = [OPENINGS[source]() for source in self.players if source in OPENINGS]
        self.stage.close(emit(token_transfer(1)), *opening)
        self.active.update({source: {FIRST} for source in OPENINGS})
        steps = {self._play: 30, self._idle: 12, self._close_rare: 6, self._trade_astray: 4, self._fork: 2}
        steps |= {self._emit_unknown_shape: 0.4, self._break_link: 0.3}
        self._idle()
        while self.stage.last < FIRST + LENGTH:
            random.choices(list(steps), steps.values())[0]()
        self.deployment = self.stage.deployment
        self.tables = {
            it: ledger_tables.TABLES[it][0] for it in self.sources if self._reads_whole_ledgers(it)
        }
        for source, name in self.tables.items():
            table = ledger_tables.table_of(source, self.deployment.ledgers, self.deployment.passphrase)
            self.deployment.served[name] = table
        if self.takes_all_events:
            self.deployment.served["watched_events"].rows.clear()
        self.deployment.served["soroban_events"].rows.clear()

    def _reads_whole_ledgers(self, source):
        return source in ledger_tables.TABLES and (source != "contract_events" or self.takes_all_events)

    def _play(self):
        chosen = self.random.sample(self.players, min(2, len(self.players)))
        ledger = self.stage.play(
            *chosen, n=self.random.choice([SMALL, ABOVE_64_BITS]) + self.random.randrange(1000)
        )
        for source in chosen:
            self.active[source].add(ledger)

    def _idle(self):
        self.stage.idle(self.random.choice([1, 1, 2, 6]))

    def _close_rare(self):
        """The payment shows that the meta has events of classic operations."""
        self.stage.grow(rare_shapes.close, Payment(), *self.random.sample(rare_transactions(), 8))

    def _trade_astray(self):
        if self.stray_source:
            self.stray_ledgers.append(self.stage.close(STRAY_TRADES[self.stray_source]()).sequence)
            self.active[self.stray_source].add(self.stage.last)
            self.spared.add(self.stage.last)

    def _fork(self):
        """Keep another version of an empty ledger, which a lake could hold beside it."""
        chain = self.stage.chain
        self.rivals.append(replace(chain, ledgers=list(chain.ledgers)).close(Payment()))
        self.stage.idle(1)

    def _emit_unknown_shape(self):
        for source in [it for it in self.players if it in OWNED][:1]:
            event = Event(OWNED[source], [symbol(f"new_{self.stage.last}")], i128(1))
            ledger = self.stage.close(emit(event)).sequence
            self.unknown_shapes[source].append(
                finding("unrecognized_shape", ledger, contract_id=event.contract)
            )
            self.active[source].add(ledger)
            self.spared.add(ledger)

    def _break_link(self):
        self.stage.switch_chain()
        self.stage.idle(2)
        self.stage.declare("broken_link", self.stage.last - 1)
        self.spared |= {self.stage.last - 2, self.stage.last - 1}


def stated_rows(deployment):
    """Every served row that comes from the chain."""
    return [row for table in deployment.served.values() for row in table.rows if hasattr(row, "origin")]
