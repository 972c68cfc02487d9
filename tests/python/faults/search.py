"""Random damage to a healthy deployment, with the findings that it calls for."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import timedelta
from random import Random

from faults.builds import everyone_plays
from faults.expectations import (
    EVENT_READERS,
    EVERY_SOURCE,
    OPERATION_READERS,
    about,
    change,
    complete,
    finding,
    incomplete,
)
from faults.stage import Stage
from fixtures import damage
from fixtures.operations import Event, Payment, emit
from fixtures.scenarios import (
    ABOVE_64_BITS,
    SMALL,
    aquarius,
    blend,
    bridges,
    exchanges,
    phoenix,
    soroswap,
    vaults,
)
from fixtures.values import i128, symbol

ACTIVE_LEDGERS = 60
LAKE_FAULT_SHARE = 0.12
OWNED_CONTRACTS = {
    "aquarius": aquarius.NEW_POOL,
    "blend": blend.POOL,
    "cctp": bridges.FORWARDER,
    "comet": exchanges.COMET,
    "defindex": vaults.STRATEGY,
    "phoenix": phoenix.STAKE,
    "sorocredit": vaults.COLLATERAL,
    "soroswap": soroswap.PAIR,
}
READERS_OF = {
    "contract_events": EVENT_READERS,
    "transactions": OPERATION_READERS,
    "operations": OPERATION_READERS,
    "operation_results": OPERATION_READERS,
}
# Columns that say which row this is, or whose it is.
IDENTITY = {
    "source",
    "ledger",
    "tx_hash",
    "op_index",
    "event_index",
    "token_index",
    "fee_index",
    "recipient_index",
}
NOT_FROM_THE_CHAIN = {"ingested_at", "derive_generation", "usd_volume", "routed_via", "call_sig"}
# Here the contract decides whether a row is the source's at all, or is the same in every row.
CONTRACT_IS_NO_VALUE = {"sep41_transfers", "sep41_supply_events", "soroswap_router_swaps"}


class Search:
    """One deployment with `count` faults. `done` counts them by type."""

    def __init__(self, seed, lake_format, count):
        self.random = random = Random(seed)
        sizes = {"range_size": random.choice([16, 25, 1000]), "batch_rows": random.choice([700, 2000, 10**6])}
        settings = {**sizes, "detail_ledgers": 1000, "hash_proof": random.random() < 0.5}
        self.stage = Stage(lake_format, EVERY_SOURCE, settings)
        self.done = Counter()
        self.findings = defaultdict(list)
        self.spared = set()  # ledgers whose loss would hide, or merge with, something else
        self._grow(count * LAKE_FAULT_SHARE / 3 / ACTIVE_LEDGERS)
        self.stage.settings["to_ledger"] = self.stage.last
        for _ in range(round(count * LAKE_FAULT_SHARE)):
            self._damage_lake()
        self._damage_served(count - self.done.total())
        self._add_harmless_noise()
        self.run = self.stage.freeze()

    def expectation(self, source):
        faults = self.run.lake_faults_of(source)
        findings = [
            wanted
            for wanted in self.findings[source]
            if not any(first <= (wanted["first_ledger"] or 0) <= last for _, first, last in faults)
        ]
        failures = [first for _, first, _ in faults]
        failures += [wanted["first_ledger"] or self.run.genesis_of(source) for wanted in findings]
        return incomplete(min(failures) - 1, *findings) if failures else complete()

    def _grow(self, fault_rate):
        """Sources begin at different ledgers, so that a lake fault does not decide every watermark."""
        random, stage = self.random, self.stage
        waiting = random.sample(stage.sources, len(stage.sources))
        for _ in range(ACTIVE_LEDGERS):
            if waiting and (random.random() < 0.4 or not stage.begun):
                stage.begin(waiting.pop())
                self.spared.add(stage.last)
            active = random.sample(sorted(stage.begun), min(2, len(stage.begun)))
            stage.play(*active, n=random.choice([SMALL, ABOVE_64_BITS]) + random.randrange(1000))
            if random.random() < fault_rate:
                random.choice([self._break_link, self._emit_unknown_shape, self._hold_two_versions])()
            stage.idle(random.choice([0, 0, 1, 3]))
        self.spared.add(stage.last + 1)
        everyone_plays(stage)

    def _break_link(self):
        self.stage.switch_chain()
        self.stage.idle(2)
        self._declare("broken_link", self.stage.last - 1)

    def _hold_two_versions(self):
        self.stage.idle(1)
        other = replace(self.stage.chain, ledgers=list(self.stage.chain.ledgers)).close(Payment())
        self.stage.idle(2)
        damage.add_conflicting_version(self.stage.deployment, other)
        self._declare("conflicting_ledger", other.sequence)

    def _emit_unknown_shape(self):
        source = self.random.choice(sorted(OWNED_CONTRACTS))
        self.stage.begin(source)
        event = Event(OWNED_CONTRACTS[source], [symbol(f"new_{self.stage.last}")], i128(1))
        ledger = self.stage.close(emit(event)).sequence
        self.spared |= {ledger - 1, ledger}
        self.findings[source].append(finding("unrecognized_shape", ledger, contract_id=event.contract))
        self.done["unrecognized_shape"] += 1

    def _declare(self, kind, first, last=None, readers=EVERY_SOURCE):
        self.stage.declare(kind, first, last, readers)
        self.spared |= set(range(first - 1, (last or first) + 2))
        self.done[kind] += 1

    def _damage_lake(self):
        """Half of the time the served rows go too, so that only the lake's own checks can tell."""
        random, deployment = self.random, self.stage.deployment
        table = random.choice(["ledgers", *READERS_OF])
        successful = {row["tx_hash"] for row in deployment.lake["transactions"].rows if row["successful"]}
        rows = [
            row
            for row in deployment.lake[table].rows
            if row["ledger_seq"] not in self.spared and (table == "ledgers" or row["tx_hash"] in successful)
        ]
        if not rows:
            return
        row = random.choice(rows)
        first = last = row["ledger_seq"]
        if table == "ledgers":
            while last + 1 not in self.spared and last < deployment.last and random.random() < 0.5:
                last += 1
            damage.lose_ledgers(deployment, first, last)
            self._declare("missing_ledger", first, last)
        else:
            place = {name: row[name] for name in ("tx_hash", "op_index", "event_index") if name in row}
            damage.lose(
                deployment,
                table,
                first,
                **place if table == "contract_events" else {"tx_hash": row["tx_hash"]},
            )
            self._declare("census_mismatch", first, readers=READERS_OF[table])
        if random.random() < 0.5:
            readers = self.stage.lake_faults[-1].readers
            for ledger in range(first, last + 1):
                damage.drop(
                    deployment, *(row for source in readers for row in deployment.rows(source, ledger=ledger))
                )

    def _damage_served(self, count):
        """Tables are drawn evenly, so that small ones get their share. A few sources are left alone."""
        random = self.random
        faults = [self._drop, self._repeat, self._move, self._rename, self._add, self._unplace, self._change]
        sources = random.sample(self.stage.sources, len(self.stage.sources) - 4)
        sound = defaultdict(list)
        for source in sources:
            for row in self.stage.rows(source):
                if self._is_sound(source, row.origin.ledger):
                    sound[source, row.origin.table].append(row)
        for _ in range(count):
            rows = random.choice([rows for rows in sound.values() if rows])
            row = rows.pop(random.randrange(len(rows)))
            (fault,) = random.choices(faults, [4, 2, 2, 1, 2, 0.2, 10])
            findings = self.findings[row.origin.source]
            # A table has one finding for all its rows that name no ledger.
            findings += [new for new in fault(row) if new["kind"] != "unplaceable_row" or new not in findings]
            self.done[f"row{fault.__name__}"] += 1

    def _is_sound(self, source, ledger):
        faults = self.stage.lake_faults
        return not any(source in fault.readers and fault.first <= ledger <= fault.last for fault in faults)

    def _drop(self, row):
        damage.drop(self.stage.deployment, row)
        yield about("missing_row", row)

    def _repeat(self, row):
        times = self.random.randint(2, 4)
        damage.repeat(self.stage.deployment, row, times)
        yield about("surplus_row", row, expected="1", served=str(times))

    def _add(self, row):
        source, genesis = row.origin.source, self.stage.settings["genesis"][row.origin.source]
        others = [
            n for n in range(genesis, self.stage.last + 1) if n != row["ledger"] and self._is_sound(source, n)
        ]
        phantom = row.copy()
        phantom["ledger"] = self.random.choice(others)
        self.stage.deployment.served[row.origin.table].rows.append(phantom)
        yield about("surplus_row", row) | finding("surplus_row", phantom["ledger"])

    def _move(self, row):
        yield from self._add(row)
        yield from self._drop(row)

    def _rename(self, row):
        other = self.random.randbytes(32)
        row["tx_hash"] = other if isinstance(row["tx_hash"], bytes) else other.hex()
        yield about("missing_row", row)
        yield about("surplus_row", row) | {"tx_hash": other.hex()}

    def _unplace(self, row):
        row["ledger"] = None
        yield about("missing_row", row)
        yield finding("unplaceable_row", None, target=row.origin.table)

    def _change(self, row):
        table = row.origin.table
        fixed = IDENTITY | NOT_FROM_THE_CHAIN | ({"contract_id"} if table in CONTRACT_IS_NO_VALUE else set())
        column = self.random.choice([name for name in row if name not in fixed])
        kind = self.stage.deployment.served[table].columns[column]
        yield change(row, column, self._other_value(row[column], kind, row["ingested_at"]))

    def _other_value(self, value, kind, some_time):
        random = self.random
        if value in (None, ""):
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
        """None of this may give a finding."""
        random, deployment = self.random, self.stage.deployment
        for table in deployment.lake:
            damage.duplicate(deployment, table, random.choice(deployment.ledgers).sequence)
        for table in (*deployment.served.values(), *deployment.lake.values()):
            random.shuffle(table.rows)
        random.choice(deployment.served["trades"].rows).update(usd_volume=5, routed_via="router")
