"""Random damage to the deployment of a history, and the findings that each piece of it calls for."""

from collections import defaultdict
from datetime import timedelta
from random import Random
from typing import NamedTuple

from faults.expectations import about, change, finding
from faults.search.histories import stated_rows
from faults.stage import FIRST
from fixtures import damage
from fixtures.ledger_tables import TIME
from fixtures.stellarindex_lake import closed_at
from fixtures.values import string

LAKE_TABLES = ("contract_events", "transactions", "operations", "operation_results")
# Tables whose rows a layout may place by their close time. It then says which row this is.
TIMED_TABLES = dict.fromkeys(("chain_payments", "chain_ledgers", "upshift_vault_events"), TIME)
TIMED_TABLES |= dict.fromkeys(("rozo_events", "cctp_events"), "ts")
IDENTITY = {"source", "ledger", "tx_hash", "ledger_hash"}
IDENTITY |= {f"{name}_index" for name in ("op", "event", "item", "token", "fee", "recipient")}
NOT_FROM_THE_CHAIN = {"ingested_at", "derive_generation", "usd_volume", "routed_via", "call_sig"}
# Here the contract decides whether a row is the source's at all, or is the same in every row.
CONTRACT_IS_NO_VALUE = {"sep41_transfers", "sep41_supply_events", "soroswap_router_swaps"}


class Harm(NamedTuple):
    """`what` is a lake table that loses a transaction's rows, or `hole`, `rival`, `forgery` or `miscount`."""

    what: str
    first: int
    last: int
    tx: object = None


def draw_harms(random, history, last, can_conflict):
    """No two are adjacent, so that each has findings of its own."""
    harms, taken = [], history.spared | {last}
    for _ in range(random.choice([0, 0, 0, 1, 1, 2, 4])):
        what = random.choice(["hole", "hole", "hole", "rival", "forgery", "miscount", *LAKE_TABLES])
        places = [
            (ledger.sequence, tx)
            for ledger in history.deployment.ledgers
            if ledger.sequence < last and ledger.sequence not in taken
            for tx in _harmable(what, ledger, history, can_conflict)
        ]
        if places and not (what == "forgery" and any(harm.what == what for harm in harms)):
            first, tx = places[0] if random.random() < 0.15 else random.choice(places)
            end = first
            while what == "hole" and end + 1 not in taken and random.random() < 0.6:
                end += 1
            harms.append(Harm(what, first, end, tx))
            taken |= set(range(first - 1, end + 2))
    return harms


def _harmable(what, ledger, history, can_conflict):
    """The announcements are left as they are, but not the rest of their ledger."""
    if what == "rival":
        return [None] * (can_conflict and any(it.sequence == ledger.sequence for it in history.rivals))
    if what in ("hole", "miscount"):
        return [None] * (ledger.sequence > FIRST and (what == "hole" or bool(ledger.transactions)))
    transactions = [
        tx for tx in ledger.transactions[: 1 if ledger.sequence == FIRST else None] if tx.tx.is_successful
    ]
    if what in ("forgery", "contract_events"):
        return [tx for tx in transactions if tx.tx.is_soroban and _is_indexed(tx)]
    return [tx for tx in transactions if _is_indexed(tx) or not any(tx.events)]


def _is_indexed(tx):
    events = [event for emitted in tx.events for event in emitted]
    return events and events[0].topics and events[0].type.name == "CONTRACT"


class Damaged:
    """A deployment up to ledger `last`. `findings` are those of its served rows, by source."""

    def __init__(self, random, history, last, harms):
        self.random, self.history, self.last, self.harms = random, history, last, harms
        self.deployment = held = history.deployment.copy()
        held.ledgers = [ledger for ledger in held.ledgers if ledger.sequence <= last]
        for table in (*held.lake.values(), *held.served.values()):
            table.rows = [row for row in table.rows if (row.get("ledger_seq") or row["ledger"]) <= last]
        self.findings, rows = defaultdict(list), stated_rows(held)
        self.stray_rows = [
            row
            for row in rows
            if row.origin.source == history.stray_source and row["ledger"] in history.stray_ledgers
        ]
        self.serves_strays = random.random() < 0.6
        damage.drop(held, *(() if self.serves_strays else self.stray_rows))
        for harm in harms:
            self._harm(harm)
        self._damage_rows(
            [row for row in rows if row.origin.source in history.sources and row not in self.stray_rows]
        )
        self._add_harmless_noise()

    def _harm(self, harm):
        held, where = self.deployment, {"tx_hash": harm.tx and harm.tx.hash}
        if harm.what == "hole":
            damage.lose_ledgers(held, harm.first, harm.last)
        elif harm.what == "rival":
            damage.add_conflicting_version(
                held, next(it for it in self.history.rivals if it.sequence == harm.first)
            )
        elif harm.what == "miscount":
            (row,) = (row for row in held.served["ledger_ingest_log"].rows if row["ledger_seq"] == harm.first)
            row["soroban_event_count"] += 1
        elif harm.what == "forgery":
            forged = string("forged").to_xdr_bytes()
            damage.overwrite(held, "contract_events", harm.first, "data_xdr", forged, event_index=0, **where)
        else:
            damage.lose(held, harm.what, harm.first, **where)

    def _damage_rows(self, rows):
        """Tables are drawn evenly, so that small ones get their share. Some sources are left alone."""
        random, tables = self.random, defaultdict(list)
        for row in rows:
            tables[row.origin.source, row.origin.table].append(row)
        faults = {
            self._drop: 6,
            self._repeat: 2,
            self._move: 2,
            self._rename: 1,
            self._add: 2,
            self._change: 8,
        }
        faults[self._unplace] = 0.2
        # Half of the time the rows go with the lake's, so that only its own checks can tell.
        emptied = {n for it in self.harms if random.random() < 0.5 for n in range(it.first, it.last + 1)}
        for source in self.history.sources:
            own = [table for (owner, _), table in tables.items() if owner == source]
            for table in own:
                self.findings[source] += [
                    it for row in table if row["ledger"] in emptied for it in self._drop(row)
                ]
                table[:] = [row for row in table if row["ledger"] not in emptied]
            for _ in range(random.choice([0, 0, 1, 2, 8])):
                if table := random.choice(own or [[]]):
                    (fault,) = random.choices(list(faults), faults.values())
                    found = self.findings[source]
                    # A table has one finding for all its rows that name no ledger.
                    new = fault(table.pop(random.randrange(len(table))))
                    found += [it for it in new if it["first_ledger"] or it not in found]

    def _drop(self, row):
        damage.drop(self.deployment, row)
        yield _about("missing_row", row)

    def _repeat(self, row):
        times = self.random.randint(2, 4)
        damage.repeat(self.deployment, row, times)
        yield _about("surplus_row", row, expected="1", served=str(times))

    def _add(self, row):
        ledger = self.random.choice([it for it in self.deployment.ledgers if it.sequence != row["ledger"]])
        self.deployment.served[row.origin.table].rows.append(phantom := row.copy())
        phantom["ledger"] = ledger.sequence
        if row.origin.table in TIMED_TABLES:
            phantom[TIMED_TABLES[row.origin.table]] = closed_at(ledger)
        yield _about("surplus_row", row, expected="0") | finding("surplus_row", ledger.sequence)

    def _move(self, row):
        yield from self._add(row)
        yield from self._drop(row)

    def _rename(self, row):
        other, column = self.random.randbytes(32), "tx_hash" if "tx_hash" in row else "ledger_hash"
        row[column] = other if isinstance(row[column], bytes) else other.hex()
        yield _about("missing_row", row)
        yield _about("surplus_row", row, expected="0") | (
            {"tx_hash": other.hex()} if "tx_hash" in row else {}
        )

    def _unplace(self, row):
        row["ledger"] = None
        if row.origin.table in TIMED_TABLES:
            row[TIMED_TABLES[row.origin.table]] = None
        yield _about("missing_row", row)
        yield finding("unplaceable_row", None, target=row.origin.table)

    def _change(self, row):
        table = row.origin.table
        fixed = IDENTITY | NOT_FROM_THE_CHAIN | ({"contract_id"} if table in CONTRACT_IS_NO_VALUE else set())
        fixed |= (
            {TIMED_TABLES.get(table, TIME)} if table in TIMED_TABLES or table.startswith("chain_") else set()
        )
        column = self.random.choice([name for name in row if name not in fixed])
        value = self._other_value(row[column], self.deployment.served[table].columns[column])
        yield _known(change(row, column, value))

    def _other_value(self, value, kind):
        random = self.random
        if value in (None, "", []):
            some_time = closed_at(self.deployment.ledgers[0])
            filled = {
                "text": "x",
                "boolean": False,
                "timestamptz": some_time,
                "text[]": ["x"],
                "numeric[]": [0],
            }
            return filled.get(kind, 0)
        if random.random() < 0.2:
            return None
        if kind == "text":
            return random.choice([value[:-1], value + "x", value[::-1] + "'", value.swapcase() + "y"])
        if kind.endswith("[]"):
            return random.choice([value[1:] or value * 2, [*value, value[0]]])
        if kind == "timestamptz":
            return value + random.choice([timedelta(seconds=1), timedelta(hours=-1)])
        if kind == "boolean":
            return not value
        return value + random.choice([1, 2**64, -2 * value - 1] if kind == "numeric" else [1, 2])

    def _add_harmless_noise(self):
        random, held = self.random, self.deployment
        copies = Random(self.last)  # the same lake has the same copies, so that its results can be reused
        for table in held.lake if copies.random() < 0.3 else ():
            damage.duplicate(held, table, copies.choice(held.ledgers).sequence)
        for table in held.served.values():
            random.shuffle(table.rows)
        for row in held.served["trades"].rows[:1]:
            row.update(usd_volume=5, routed_via="router")


def _about(kind, row, **columns):
    return _known(about(kind, row, **columns))


def _known(wanted):
    """A table may have no column for a part of a row's place."""
    return {name: value for name, value in wanted.items() if value is not None or name == "served"}
