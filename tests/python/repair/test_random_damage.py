"""Random damage and the repair script give `complete`. STELLAR_COMPLETENESS_REPAIR_SEEDS=N tries N seeds."""

import json
import os
import random
import re
from collections import Counter
from decimal import Decimal

import pytest
import yaml

from fixtures.chain import write_ledgers
from repair.databases import ENGINES, database_of
from repair.notes import FIRST, LAST, MEMOS, STRANGER, TABLES, chain_and_rows, layout
from usage.running import cli, verify_json

SEEDS = range(int(os.environ.get("STELLAR_COMPLETENESS_REPAIR_SEEDS", 1)))


def spoiled(name, value, rng):
    match value:
        case bool():
            return not value
        case int() | Decimal() | float():
            return value * 2 + 1000 if name != "ms" else value + 1
        case bytes():
            return rng.randbytes(len(value))
        case list():
            return value[::-1]
    if name == "body":
        return json.dumps({"memo": rng.choice(MEMOS)})
    return f"{value}{rng.choice(MEMOS)}!{rng.random()}"


class Damage:
    """Of one table: the rows `served`, those `written` before the script runs, and the `right` ones."""

    def __init__(self, table, rows, rng):
        self.table, self.rows, self.rng = table, rows, rng
        self.served, self.written, self.right = [], [], []
        kinds = [self.drop, self.change, self.move, self.invent, self.drop_and_write]
        kinds += [] if table.unique else [self.repeat, self.change_and_repeat, self.change_and_write]
        # The first 60 rows are damaged, in every way, and later ones are damaged or not at random.
        drawn = [*kinds * (60 // len(kinds)), *rng.choices([*kinds, *[self.keep] * 30], k=len(rows))][
            : len(rows)
        ]
        rng.shuffle(drawn)
        for kind, row in zip(drawn, rows, strict=True):
            kind(row)
        rng.shuffle(self.served)
        if "key" not in table.layout:  # where a surplus copy of its twin would stand in for a row
            held = Counter((row["seconds"], row["memo"]) for row in self.served)
            self.written = [row for row in self.written if held[row["seconds"], row["memo"]] < 2]

    def keep(self, row):
        self.served.append(row)
        self.right.append(row)

    def drop(self, row):
        self.right.append(row | {"remark": None})

    def drop_and_write(self, row):
        self.written.append(row)
        self.right.append(row)

    def change(self, row, copies=1):
        name = self.rng.choice(self.table.damaged)
        self.served += [row | {name: spoiled(name, row[name], self.rng)}] * copies
        # A row whose key is wrong, or that has none, is another row.
        (self.drop if name == "n" or "key" not in self.table.layout else self.right.append)(row)

    def change_and_repeat(self, row):
        self.change(row, 3)

    def change_and_write(self, row):
        self.change(row)
        self.right.pop()
        self.drop_and_write(row | {"remark": "rewritten"})

    def move(self, row):
        """Not beside its like, where it could stand in for a row that the indexer is about to write."""
        alike = {it[self.table.place[0]] for it in self.rows if it.get("memo", 0) == row.get("memo")}
        other = self.rng.choice([it for it in self.rows if it[self.table.place[0]] not in alike])
        self.served.append(row | {name: other[name] for name in self.table.place})
        self.right.append(row)

    def repeat(self, row):
        self.keep(row)
        self.served += [row] * self.rng.randint(1, 3)

    def invent(self, row):
        self.keep(row)
        name = "n" if "n" in row else "memo"
        self.served.append(row | {name: row["n"] + 50 if name == "n" else "invented", "remark": "invented"})


def bystanders(rows):
    """Rows that are like right ones, but outside the filter or the gate."""
    changes = [
        {"kind": "other"},
        {"is_hidden": True, "kind": "note", "n": 70},
        {"emitter": STRANGER, "n": 71},
    ]
    changes.append({"amount": Decimal(0), "n": 72})
    return [row | change | {"remark": "bystander"} for row in rows[::3] for change in changes]


def contents(database, name, table):
    """As the engine gives them back, so a value must be spelled as the indexer spells it."""

    def plain(column, value):
        if column == "body":
            value = sorted((json.loads(value) if isinstance(value, str) else value).items())
        return (
            repr(value or None) if column == "memo" else Decimal(value) if column == "amount" else repr(value)
        )

    columns = [column.partition(":")[0] for column in f"{table.columns} remark".split()]
    # Rows that no compared value tells apart cannot be told apart by their remarks either.
    columns = columns if "key" in table.layout else columns[:-1]
    rows = database.execute(f"select * from {name}")
    return Counter(tuple(map(plain, columns, row)) for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("engine", ENGINES)
def test_random_damage_is_repaired(engine, seed, tmp_path, request):
    rng, (chain, rows) = random.Random(f"{engine} {seed}"), chain_and_rows()
    database, work = database_of(engine, tmp_path, request.getfixturevalue), tmp_path / "work"
    damages = {name: Damage(table, rows[name], rng) for name, table in TABLES.items()}
    for name, table in TABLES.items():
        others = bystanders(rows[name]) if name == "notes" else []
        for copy, held in ((name, damages[name].served), (f"right_{name}", damages[name].right)):
            database.execute(table.definition(copy, engine))
            database.insert(copy, held + others)
    (tmp_path / "layout.yml").write_text(yaml.safe_dump(layout(engine)))
    run = ["--lake", write_ledgers(chain.ledgers, tmp_path / "ledgers"), "--served", database.place]
    run += ["--layout", tmp_path / "layout.yml", "--from", FIRST, "--to", LAST, "--detail-ledgers", 2]
    assert verify_json(work, *run)[0] == 1

    before = {name: contents(database, name, table) for name, table in TABLES.items()}
    result = cli("repair", "--out", tmp_path / "out", "--workdir", work)
    assert result.exit_code == 0, result.output
    assert {name: contents(database, name, table) for name, table in TABLES.items()} == before
    script = tmp_path / "out" / "repair.sql"
    assert not re.search("[\0-\t\v-\x1f]", script.read_bytes().decode())
    assert ("has no transactions" in script.read_text()) == (engine == "clickhouse")

    for name, damage in damages.items():
        database.insert(name, damage.written)
    for _ in range(2):
        database.apply(script)
        for name, table in TABLES.items():
            found, right = contents(database, name, table), contents(database, f"right_{name}", table)
            assert ([*found - right], [*right - found]) == ([], []), name
    status, sources, findings = verify_json(work, *run)
    assert (status, sources["contract_events"]["status"], findings) == (0, "complete", [])
