"""What `repair` leaves alone, and what it says of that."""

import sqlite3
from collections import Counter

import pytest
import yaml

from fixtures.chain import Chain, write_ledgers
from fixtures.damage import drop, lose_ledgers, overwrite, repeat
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake, write_served
from fixtures.operations import Atom, Event, Trade, emit
from fixtures.scenarios.soroswap import PAIR, new_pair, swap, sync
from fixtures.values import contract, i128, string
from repair.databases import Sqlite
from repair.notes import FIRST, LAST, MEMO, chain_and_rows, layout
from usage.running import DEMO, FIXTURES, cli, read_csv, verify_json, write_csv


def repair(folder, *arguments):
    return cli("repair", "--out", folder / "out", "--workdir", folder / "work", *arguments)


def listed(folder):
    rows = read_csv(folder / "out" / "repair-ledgers.csv")
    return {(row["source"], int(row["first_ledger"]) - FIRST, row["skipped_for"]) for row in rows}


def trading(chain, count):
    for _ in range(count):
        chain.close(Trade([Atom(chain.last, 5)]), emit(swap(chain.last, 7), sync()))


def verify_files(folder, deployment, *sources):
    run = ["--lake", write_own_lake(deployment, folder / "lake"), "--served", folder / "served"]
    return verify_json(folder / "work", *run, "--from", FIRST, *(f"--source={name}" for name in sources))


def test_only_ledgers_that_hold_are_used_and_their_csv_mends_a_file(tmp_path):
    chain, stray = Chain(FIRST), contract("stray pool")
    chain.close(new_pair())
    trading(chain, 4)
    chain.close(emit(swap(1, 2), sync()), emit(Event(PAIR, [string("new")], i128(1))))  # 5
    chain.close(emit(swap(1, 2), sync()), emit(swap(3, 4)))  # 6: a swap with no sync
    chain.close(emit(swap(1, 2), sync()), emit(swap(3, 4, pair=stray), sync(stray)))  # 7
    trading(chain, 2)
    deployment = deploy(chain)
    healthy = read_csv(write_served(deployment, tmp_path / "healthy") / "trades.csv")
    repeat(deployment, deployment.rows("soroswap", ledger=FIRST + 8)[0])
    for source, ledgers in {"sdex": (1, 2, 3, 4), "soroswap": (1, 5, 6, 7)}.items():
        drop(deployment, *(deployment.rows(source, ledger=FIRST + n)[0] for n in ledgers))
    repeat(deployment, deployment.rows("sdex", ledger=FIRST + 9)[0])
    lose_ledgers(deployment, FIRST + 2)
    forged = chain[FIRST + 4].transactions[0].pair.result.to_xdr_bytes()
    overwrite(deployment, "transactions", FIRST + 3, "result_xdr", forged)
    write_served(deployment, tmp_path / "served")
    deployment.served.clear()
    (tmp_path / "served" / "ledger_ingest_log.csv").unlink()
    assert verify_files(tmp_path, deployment, "sdex", "soroswap")[0] == 1

    result = repair(tmp_path)

    assert listed(tmp_path) == {
        *(("sdex", n, "") for n in (1, 4, 9)),
        *((source, 2, "missing_ledger") for source in ("sdex", "soroswap")),
        *((source, 3, "hash_mismatch") for source in ("sdex", "soroswap")),
        ("soroswap", 1, ""),
        ("soroswap", 5, "unrecognized_shape"),
        ("soroswap", 6, "undecodable"),
        *(("soroswap", n, "unknown_pool") for n in (7, 8)),
    }
    assert result.exit_code == 1
    assert f"Skipped for missing_ledger: ledger(s) {FIRST + 2} of sdex, soroswap." in result.stdout
    assert f"Skipped for unknown_pool: ledger(s) {FIRST + 7}, {FIRST + 8} of soroswap." in result.stdout
    assert "Files take no SQL" in result.stdout and not (tmp_path / "out" / "repair.sql").exists()

    mended = {(source, str(FIRST + n)) for source, n, reason in listed(tmp_path) if not reason}
    right, served = read_csv(tmp_path / "out" / "trades.csv"), tmp_path / "served" / "trades.csv"
    unknown = dict.fromkeys(("ingested_at", "derive_generation"), "")
    assert Counter(map(str, right)) == Counter(
        str(row | unknown) for row in healthy if (row["source"], row["ledger"]) in mended
    )
    write_csv(
        served, [row for row in read_csv(served) if (row["source"], row["ledger"]) not in mended] + right
    )
    findings = verify_files(tmp_path, deployment, "sdex")[2]
    assert {row["claim"] for row in findings} == {"substrate"}


def test_no_ledger_is_used_of_a_lake_that_holds_two_chains(tmp_path):
    chain, other = Chain(FIRST), Chain(FIRST + 3, name="other")
    trading(chain, 6)
    other.idle(3)
    write_served(deploy(chain), tmp_path / "served")
    (tmp_path / "served" / "ledger_ingest_log.csv").unlink()
    chain.ledgers[3:] = other.ledgers
    verify_files(tmp_path, deploy(chain), "sdex")

    result = repair(tmp_path)

    assert {reason for *_, reason in listed(tmp_path)} == {"broken_link"}
    assert ("sdex", 5, "broken_link") in listed(tmp_path)
    assert (result.exit_code, [path.name for path in (tmp_path / "out").iterdir()]) == (
        1,
        ["repair-ledgers.csv"],
    )


def test_tables_that_cannot_be_written_in_full(tmp_path):
    chain, rows = chain_and_rows()
    database, held = (
        Sqlite(tmp_path),
        [[row[name] for name in ("ledger", "tx", "n", "memo")] for row in rows["notes"]],
    )
    plain = {"key": ["tx", "n"], "columns": {"tx": "tx_hash", "n": "event_index", "memo": MEMO}}
    odd = 'odd "name"; --'
    tables = {
        "required": (plain, ", owner text not null"),
        "computed": (
            plain
            | {
                "columns": plain["columns"] | {"size": {"served": "extra ->> 'n'", "expected": "event_index"}}
            },
            ", extra text",
        ),
        "filtered": (plain | {"filter": "extra <> 'x'"}, ", extra text"),
        "unplaced": (
            plain | {"table": odd},
            ", extra text, id integer primary key, twice as (2 * n), unique (tx, n)",
        ),
    }
    for name, (entry, more) in tables.items():
        name = '"' + entry.get("table", name).replace('"', '""') + '"'
        database.execute(f"create table {name} (ledger int, tx text, n int, memo text{more})")
        extra = "owner" if "owner" in more else "extra"
        stored = [[*row, f'{{"n": {row[2]}}}'] for row in held[1:]]
        database.execute(f"insert into {name} (ledger, tx, n, memo, {extra}) values (?, ?, ?, ?, ?)", stored)
        database.execute(
            f"update {name} set memo = 'wrong' || char(0) || 'x' where ledger = {FIRST + 1} and n = 0"
        )
    database.execute(f"update {name} set ledger = null where ledger = {FIRST + 2} and n = 0")
    database.execute(f"insert into {name} (tx, n, memo) values ('nowhere', 0, '')")
    database.execute(f"update computed set extra = '{{}}' where ledger = {FIRST + 3} and n = 0")
    database.execute("create view seen as select * from required")
    entries = {name: entry for name, (entry, _) in tables.items()} | {"seen": plain}
    document = layout() | {
        "tables": {name: {"source": "contract_events", **it} for name, it in entries.items()}
    }
    (tmp_path / "layout.yml").write_text(yaml.safe_dump(document))
    run = ["--lake", write_ledgers(chain.ledgers, tmp_path / "ledgers"), "--served", database.place]
    run += ["--layout", tmp_path / "layout.yml", "--from", FIRST, "--to", LAST]
    verify_json(tmp_path / "work", *run)

    result = repair(tmp_path)

    assert result.exit_code == 1
    for told in (
        f"1 row(s) of contract_events in required, from ledger {FIRST}: the table requires owner",
        f"in computed, from ledger {FIRST}: size cannot be inverted to a value of extra",
        f"in computed, from ledger {FIRST + 3}: size cannot be inverted",
        f"in filtered, from ledger {FIRST}: `filter` cannot be inverted to a value of extra",
        f"in {odd}: they name no ledger",
        "contract_events in seen, which is a view",
    ):
        assert told in result.stdout
    assert [row["size"] for row in read_csv(tmp_path / "out" / "computed.csv")[:3]] == ["0", "1", "2"]

    script, before = tmp_path / "out" / "repair.sql", database.execute("select * from required")
    database.execute(f"insert into {name} (ledger, tx, n) values (1, '{held[0][1]}', 0)")
    with pytest.raises(sqlite3.IntegrityError):
        database.apply(script)
    assert database.execute("select * from required") == before
    database.execute(f"delete from {name} where ledger = 1")
    database.apply(script)
    findings = verify_json(tmp_path / "work", *run)[2]
    assert Counter((row["target"], row["kind"], row["first_ledger"]) for row in findings) == Counter(
        [
            *((table, "missing_row", FIRST) for table in ("required", "computed", "filtered", "seen")),
            ("computed", "changed_row", FIRST + 3),
            (odd, "unplaceable_row", None),
        ]
    )
    assert database.execute(f"select extra from {name} where ledger = {FIRST + 2} and n = 0") == [
        ('{"n": 0}',)
    ]


def test_the_folder_is_ours_alone_and_holds_only_the_latest_repair(tmp_path):
    assert "There is no verdict" in repair(tmp_path).stderr
    verify_json(tmp_path / "work", *DEMO, "--served", FIXTURES / "damaged", "--source", "sdex")
    assert "Did you mean 'sdex'" in repair(tmp_path, "--source", "sdx").stderr
    theirs = write_csv(tmp_path / "out" / "trades.csv", [{"ledger": 1}]) / "trades.csv"
    refused = repair(tmp_path)
    assert (refused.exit_code, "which no repair wrote" in refused.stderr) == (2, True)
    assert read_csv(theirs) == [{"ledger": "1"}]

    theirs.unlink()
    assert repair(tmp_path).exit_code == 0 and theirs.exists()
    verify_json(tmp_path / "work", *DEMO, "--served", FIXTURES / "served", "--source", "sdex")
    result = repair(tmp_path)
    assert (result.exit_code, result.stdout) == (0, "No served row differs, so there is nothing to repair.\n")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["repair-ledgers.csv"]


def test_no_row_that_may_be_right_is_deleted_and_a_row_in_ledger_0_is_not_overlooked(tmp_path):
    chain, rows = chain_and_rows()
    database, held = Sqlite(tmp_path), [[row["ledger"], row["n"]] for row in rows["notes"]]
    plain = {"source": "contract_events", "columns": {"n": "event_index"}}
    entries = {
        "joined": plain | {"joins": {"it": {"table": "lookup", "on": "it.id = n"}}},
        "firsts": plain | {"table": "shared", "write_filter": "event_index = 0"},
        "others": plain | {"table": "shared", "write_filter": "event_index > 0"},
        "keyless": plain,
        "unplaced": plain,
    }
    tables = ("joined", "shared", "keyless", "unplaced")
    for name in tables:
        database.execute(f"create table {name} (ledger int, n int, owner text not null)")
        database.execute(f"insert into {name} values (?, ?, 'someone')", held)
    database.execute("create table lookup as select 1 as id union all select 1")
    database.execute(f"update keyless set n = 9 where ledger = {FIRST} and n = 0")
    database.execute("insert into unplaced values (0, 7, 'someone')")
    (tmp_path / "layout.yml").write_text(yaml.safe_dump(layout() | {"tables": entries}))
    run = ["--lake", write_ledgers(chain.ledgers, tmp_path / "ledgers"), "--served", database.place]
    verify_json(tmp_path / "work", *run, "--layout", tmp_path / "layout.yml", "--from", FIRST, "--to", LAST)
    before = [database.execute(f"select * from {name}") for name in tables]

    result = repair(tmp_path)
    database.apply(tmp_path / "out" / "repair.sql")

    assert [database.execute(f"select * from {name}") for name in tables] == before
    assert result.exit_code == 1
    for told in ("in a joined table", "of another entry", "cannot be inserted there", "they name no ledger"):
        assert told in result.stdout
