"""A chain that grows, with the deployment that indexes it, on which cases act one after another."""

from copy import deepcopy
from dataclasses import dataclass

from faults.expectations import ANY_SOURCE, LakeFault, complete, faults_of_loss, incomplete
from fixtures.chain import Chain
from fixtures.damage import lose
from fixtures.deployment import Deployment, deploy
from fixtures.scenarios import SMALL, open_sources, play_round
from fixtures.scenarios.watched import LAYOUT
from fixtures.tables import Table, columns_of

FIRST = 64_000_000
RANGE_SIZE = 20
# These own the same token, so an event of one below the other's genesis would be a finding.
TOKEN_SOURCES = ("sep41_supply", "sep41_transfers")


@dataclass(frozen=True)
class Run:
    """The data and settings of one `verify`, and what is known to be wrong with the lake."""

    deployment: Deployment
    settings: dict
    tip: int
    lake_faults: tuple[LakeFault, ...]

    def genesis_of(self, source):
        return self.settings["genesis"].get(source) or self.settings["from_ledger"]

    def lake_faults_of(self, source):
        genesis = self.genesis_of(source)
        return {
            (fault.kind, max(fault.first, genesis), fault.last)
            for fault in self.lake_faults
            if source in fault.readers and fault.last >= genesis
        }

    def untouched(self, source):
        """What to expect of a source that no case has harmed itself."""
        firsts = [first for _, first, _ in self.lake_faults_of(source)]
        return incomplete(min(firsts) - 1) if firsts else complete()


class Stage:
    """Each source's genesis is the ledger at which it begins, so that earlier lake faults spare it.

    With a `from_ledger` setting, sources keep their real genesis instead.
    """

    def __init__(self, lake_format, sources, settings, **chain):
        self.lake_format = lake_format
        self.sources = sorted(sources)
        self.chain = Chain(first=FIRST, **chain)
        self.deployment = deploy(self.chain)
        self.settings = {
            "layout": LAYOUT,
            "network": self.chain.passphrase,
            "sources": self.sources,
            "genesis": {},
            "range_size": RANGE_SIZE,
            "batch_rows": 3000,
        } | deepcopy(settings)
        self.tip = None
        self.lake_faults = []
        self.begun = set()

    @property
    def last(self):
        return self.chain.last

    @property
    def is_hashed(self):
        return self.lake_format in ("parquet", "ledgers") and self.settings.get("hash_proof", True)

    def begin(self, *sources):
        """Set the genesis of those sources that have none, and announce their children."""
        together = {*sources, *TOKEN_SOURCES} if set(sources) & set(TOKEN_SOURCES) else set(sources)
        new = sorted(together - self.begun)
        self.begun |= together
        if "from_ledger" not in self.settings:
            self.settings["genesis"] |= dict.fromkeys(new, self.last + 1)
        if new:
            self.grow(open_sources, new)

    def close(self, *transactions):
        (ledger,) = self.grow(Chain.close, *transactions)
        return ledger

    def idle(self, count):
        self.grow(Chain.idle, count)

    def idle_until_seam(self, short_by=0):
        """Close empty ledgers until the next is the first of a range, or `short_by` ledgers before that."""
        self.idle(-(self.last + 1 + short_by) % RANGE_SIZE)

    def play(self, *sources, n=SMALL, length=1):
        """Let the sources go through their activity, and return the number of the last ledger."""
        self.grow(play_round, sources, n, length)
        return self.last

    def switch_chain(self):
        """From here on the ledgers have the next numbers, but belong to another chain."""
        self.chain = Chain(self.last + 1, self.chain.passphrase, name=f"from {self.last + 1}")

    def rows(self, source, table=None, ledger=None):
        return self.deployment.rows(source, table, ledger)

    def declare(self, kind, first, last=None, readers=ANY_SOURCE):
        """Record a lake fault that a case has made."""
        self.lake_faults.append(LakeFault(kind, first, last or first, readers))

    def lose(self, table, ledger, **where):
        """Lose rows of the ledger's first transaction from one lake table, and record what follows."""
        tx = self.deployment.ledger(ledger).transactions[0]
        lose(self.deployment, table, ledger, tx_hash=tx.hash, **where)
        self.lake_faults += faults_of_loss(table, ledger, self.lake_format, self.is_hashed, any(tx.events))

    def add_table(self, name, held_columns, rows, **entry):
        """Serve a table of a case's own, which the layout maps as `entry` says."""
        self.deployment.served[name] = Table(
            columns_of(f"ledger:integer {held_columns}", "text"), ("ledger",), rows
        )
        layout = self.settings["layout"]
        self.settings["layout"] = layout | {"tables": layout["tables"] | {name: entry}}

    def accept(self, source, table, kind, count):
        """Accept this many faults anywhere, and fail only on others."""
        entry = {"source": source, "table": table, "kind": kind, "count": count, "reason": "Known."}
        entry |= {"first_ledger": FIRST, "last_ledger": 2 * FIRST, "expires": "2999-01-01"}
        self.settings.setdefault("accepted_findings", []).append(entry)
        self.settings["fail_on"] = "new"

    def freeze(self):
        return Run(
            self.deployment.copy(), deepcopy(self.settings), self.tip or self.last, tuple(self.lake_faults)
        )

    def grow(self, close, *arguments):
        """Ingest and return the ledgers that `close(chain, *arguments)` closes."""
        held = len(self.chain.ledgers)
        close(self.chain, *arguments)
        self.deployment.ingest(self.chain.ledgers[held:])
        return self.chain.ledgers[held:]
