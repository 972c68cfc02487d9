"""A small indexer that has run twice: healthy, and then with a fault of each sort."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from faults.kinds import DUCKDB
from fixtures.chain import Chain
from fixtures.damage import drop, lose_ledgers, repeat
from fixtures.deployment import Deployment, deploy, set_cursor
from fixtures.operations import Atom, Event, Trade, emit
from fixtures.scenarios import open_sources, play_round
from fixtures.scenarios.soroswap import PAIR
from fixtures.served_rows import Origin, ServedRow
from fixtures.values import ALICE, BOB, address, contract, i128, string, symbol
from stellar_completeness.runs.runner import Verdict, verify
from usage.running import write_csv

FIRST, TIP = 64_000_000, 64_000_059
SOURCES = ["comet", "rozo", "sdex", "soroswap"]
MARKUP = '<img src=x onerror="document.title=1"></td><script>alert(1)</script>'
STRANGER = contract("stranger")
TRANSFER = [symbol("transfer"), address(ALICE), address(BOB)], i128(1)
# Ledgers 10 to 39 each hold one SDEX trade.
TRADING = range(FIRST + 10, FIRST + 40)
DROPPED = [FIRST + 12, FIRST + 13, FIRST + 14, FIRST + 20]
CHANGED, REPEATED = FIRST + 15, FIRST + 30
MARKED, LOST = FIRST + 45, (FIRST + 50, FIRST + 52)
HEALTHY_TIP = MARKED - 1
# The source, kind and first ledger of each finding of the damaged deployment, earliest first.
FINDINGS = [
    ("rozo", "changed_row", FIRST + 2),
    *(("sdex", "missing_row", ledger) for ledger in DROPPED[:3]),
    ("sdex", "changed_row", CHANGED),
    ("sdex", "missing_row", DROPPED[3]),
    ("sdex", "surplus_row", REPEATED),
    ("soroswap", "unrecognized_shape", MARKED),
    *((source, "missing_ledger", LOST[0]) for source in SOURCES),
]


def settings(**more):
    return {"sources": SOURCES, "from_ledger": FIRST, "range_size": 20, "feeds": True} | more


def healthy_chain():
    chain = Chain(FIRST)
    open_sources(chain, SOURCES)
    play_round(chain, ["comet", "rozo", "soroswap"], length=9)
    for ledger in TRADING:
        chain.close(Trade([Atom(ledger - FIRST, 1000)]))
    chain.idle(HEALTHY_TIP - chain.last)
    return chain


def damaged_deployment():
    chain = healthy_chain()
    chain.close(*(emit(Event(emitter, [string(MARKUP)], i128(1))) for emitter in (PAIR, STRANGER)))
    chain.idle(TIP - chain.last)
    deployment = deploy(chain)
    drop(deployment, *(deployment.rows("sdex", ledger=ledger)[0] for ledger in DROPPED))
    deployment.rows("sdex", ledger=CHANGED)[0]["quote_amount"] += 1
    repeat(deployment, deployment.rows("sdex", ledger=REPEATED)[0])
    deployment.rows("rozo")[0]["memo"] = f"{MARKUP}\x1b[2J"
    lose_ledgers(deployment, *LOST)
    set_cursor(deployment, TIP + 100, ago(seconds=0))
    add_feed(deployment, "living", ago(minutes=125), ago(minutes=5))
    add_feed(deployment, MARKUP, ago(days=900))
    return deployment


def ago(**span):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**span)


def add_feed(deployment, name, *times, written_at=None):
    """Off-chain trades, which name ledger 0."""
    table = deployment.served["trades"]
    for time in times:
        values = {"source": name, "ledger": 0, "ts": time, "ingested_at": written_at or time}
        row = dict.fromkeys(table.columns) | values | {"base_amount": 1, "quote_amount": 1}
        table.rows.append(ServedRow(row, Origin(name, "trades", 0, "", 0, None)))


def write_hubble_export(path):
    """The totals of the healthy chain."""
    totals = [
        {"ledger_sequence": n, "trade_count": 1, "selling_stroops": n - FIRST, "buying_stroops": 1000}
        for n in TRADING
    ]
    write_csv(path, totals)
    return path


def accept(source, kind, first, last, count, table=None, expires="2999-01-01", reason="Known."):
    named = {"source": source, "table": table, "kind": kind, "first_ledger": first, "last_ledger": last}
    return named | {"count": count, "reason": reason, "expires": expires}


@dataclass
class Indexer:
    folder: Path
    deployment: Deployment
    places: dict
    healthy: Verdict
    damaged: Verdict

    @property
    def work(self):
        return self.folder / "work"

    @property
    def healthy_work(self):
        """The work folder as it was after the first run."""
        return self.folder / "healthy"

    def copy_of_work(self, folder):
        return shutil.copytree(self.work, folder / "work")


def run_twice(folder):
    first = DUCKDB.install(deploy(healthy_chain()), folder, None)
    healthy = verify(settings(**first), folder / "work")
    shutil.copytree(folder / "work", folder / "healthy")
    deployment = damaged_deployment()
    places = DUCKDB.install(deployment, folder, None)
    accepted = [accept("sdex", "surplus_row", REPEATED, REPEATED, 1, "trades", reason=MARKUP)]
    accepted.append(accept("comet", "missing_ledger", *LOST, 3))
    more = {"accepted_findings": accepted, "hubble": str(write_hubble_export(folder / "hubble.csv"))}
    return Indexer(folder, deployment, places, healthy, verify(settings(**places, **more), folder / "work"))


def run_narrower(indexer, folder):
    """A work folder whose third run passes: of sdex alone, above its faults, and on a dated export."""
    work = indexer.copy_of_work(folder)
    served = shutil.copytree(indexer.places["served"], folder / "export 2026-08-06")
    window = {"sources": ["sdex"], "from_ledger": REPEATED + 1, "to_ledger": HEALTHY_TIP}
    assert verify(settings(lake=indexer.places["lake"], served=str(served), **window), work).passes
    return work


def run_with_omissions(folder):
    """A work folder whose run passes, with something left out in each way that there is.

    Of 20 ledgers, the last 3 settle and the first 5 are not projected. Each has a trade, and one has two more
    of no amount, which are not stored. One of no amount is served all the same. Each trade moves two tokens,
    and one call another. None of them is watched.
    """
    chain = Chain(FIRST)
    for number in range(20):
        empty = [Atom(0, 5), Atom(5, 0)] * (number == 7)
        moved = [emit(Event(STRANGER, *TRANSFER))] * (number == 8)
        chain.close(Trade([Atom(number + 1, 1000), *empty]), *moved)
    deployment = deploy(chain)
    deployment.served["trades"].rows.append(deployment.rows("sdex", ledger=FIRST + 9)[0].copy())
    deployment.served["trades"].rows[-1]["base_amount"] = 0
    given = {
        "sources": ["sdex", "sep41_transfers"],
        "projected_from": {"sdex": FIRST + 5},
        "settle_ledgers": 3,
    }
    assert verify(settings(**DUCKDB.install(deployment, folder, None), **given), folder / "work").passes
    return folder / "work"


def query(workdir, sql):
    with duckdb.connect(workdir / "verdicts.duckdb") as connection:
        return connection.execute(sql).fetchall()


def rewrite_export(work, version=2, **columns):
    """Give each snapshot in the Parquet copy these values."""
    path = work / "verdicts.duckdb.verdict.parquet"
    table = pq.read_table(path)
    rows = [row and row | columns for row in table["snapshot_history"].to_pylist()]
    field = table.schema.field("snapshot_history")
    table = table.set_column(table.schema.get_field_index(field.name), field, pa.array(rows, field.type))
    pq.write_table(table.replace_schema_metadata({"format_version": str(version)}), path)


def by_source(verdict):
    return {row["source"]: row for row in verdict.sources}


def outcome(verdict):
    """All that a verdict says about the data, without what depends on when it ran or on earlier runs."""
    of_the_run = {"run_id", "run_number", "computed_at", "projection_evidenced_at", "has_moved_back"}
    return [
        {name: value for name, value in row.items() if name not in of_the_run and "previous" not in name}
        for row in (*verdict.sources, *verdict.findings)
    ]
