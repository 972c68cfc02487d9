"""SQLite and DuckDB files are known by their contents, and are left as they were."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import pytest

from served.reading import rows
from stellar_completeness.errors import UserError
from stellar_completeness.served import duckdb_files
from stellar_completeness.served.files import open_files
from stellar_completeness.served.sqlite_files import SqliteFile

AMOUNT = {"amount": "integer"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "index?#.data"


def in_sqlite(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    return file


def in_duckdb(file, script):
    with duckdb.connect(file) as connection:
        connection.execute(script)
    return file


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite_cells_of_any_type_are_read_exactly(file, journal):
    in_sqlite(
        file,
        f"""pragma journal_mode = {journal};
        create table Trades (id integer primary key autoincrement, amount, txHash blob, price real, memo);
        insert into trades values (1, '{2**200 + 1}', x'00ff', 0.1, ''), (2, {2**63 - 1}, null, 1e-7, 5),
            (3, 7.0, x'', null, 'a' || char(0))""",
    )
    before = contents(file.parent)
    files = open_files(file)

    assert (files.names(), files.select("trades", AMOUNT)) == (["Trades"], None)
    assert files.sample("trades", 1) == [
        {"id": 1, "amount": str(2**200 + 1), "txHash": b"\0\xff", "price": 0.1, "memo": ""}
    ]
    assert rows(
        file, {"amount": "wide_integer", "txhash": "string", "price": "decimal", "memo": "string"}
    ) == [
        (2**200 + 1, b"\0\xff", "0.1", ""),
        (2**63 - 1, None, "0.0000001", "5"),
        (7, b"", None, "a\0"),
    ]
    assert contents(file.parent) == before


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (2**70 + 1, r"table trades, column amount: '1\.18.*e\+21' is not a whole number"),
        ("cast(x'ff' as text)", "cannot be read: Could not decode to UTF-8 column 'amount'"),
    ],
)
def test_a_sqlite_cell_that_is_not_exact_is_named(file, value, cause):
    with pytest.raises(UserError, match=cause):
        rows(
            in_sqlite(file, f"create table trades (amount integer); insert into trades values ({value})"),
            AMOUNT,
        )


def test_rows_in_the_log_of_a_live_sqlite_writer_are_read_and_change_the_key(file):
    with closing(sqlite3.connect(file, timeout=0)) as writer:
        writer.executescript(
            "pragma journal_mode = wal; create table trades (amount); insert into trades values (1)"
        )
        before = open_files(file)
        assert rows(file, AMOUNT) == [(1,)]
        assert open_files(file) is before

        writer.executescript("insert into trades values (2)")
        assert rows(file, AMOUNT) == [(1,), (2,)]
        assert writer.execute("pragma wal_checkpoint(truncate)").fetchone()[0] == 0


def test_a_writer_that_comes_and_goes_during_a_read_without_locks_is_noticed(file):
    open_files(in_sqlite(file, "pragma journal_mode = wal; create table trades (amount)"))
    with pytest.raises(UserError, match="changed while it was read"), SqliteFile(file).read("select 1"):
        in_sqlite(file, "insert into trades values (1)")


def test_a_duckdb_file_gives_its_schemas_views_and_own_types(tmp_path):
    file = in_duckdb(
        tmp_path / "indexer.db",
        f"""create schema raw; create table raw.Fills as select {2**100 + 1}::hugeint as Amount;
        create view trades as from indexer.raw.fills""",
    )
    before = contents(tmp_path)
    files = open_files(file)

    assert files.names() == ["raw.Fills", "trades"]
    assert (files.columns("fills"), files.columns("RAW.fills")) == (None, {"Amount": "HUGEINT"})
    assert rows(file, AMOUNT, "main.trades") == rows(file, AMOUNT, "raw.fills") == [(2**100 + 1,)]
    assert (files.sample("trades", 1), files.select("trades", AMOUNT)) == ([{"Amount": 2**100 + 1}], None)
    assert contents(tmp_path) == before
    with pytest.raises(UserError, match="has no column price"):
        files.relation("trades", {"price": None})


def test_a_duckdb_writer_is_not_locked_out_and_its_log_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(duckdb_files, "LOCK_TIMEOUT_SECONDS", 0)
    file = in_duckdb(tmp_path / "memory.duckdb", "create table trades as select 1 as amount")
    assert rows(file, AMOUNT) == [(1,)]
    script = (
        "import duckdb, os, sys; held = duckdb.connect(sys.argv[1]); "
        "held.execute('insert into trades values (2)'); print(flush=True); sys.stdin.read(); os._exit(0)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        assert writer.stdout.readline()
        with pytest.raises(UserError, match="open for writing in another process"):
            rows(file, AMOUNT)

    assert (tmp_path / "memory.duckdb.wal").exists()
    assert rows(file, AMOUNT) == [(1,), (2,)]


def test_a_view_of_other_files_is_refused_since_their_changes_would_go_unseen(tmp_path):
    (tmp_path / "outside.csv").write_text("amount\n1\n")
    file = in_duckdb(tmp_path / "indexer.db", f"create view trades as from '{tmp_path}/outside.csv'")
    with pytest.raises(UserError, match="reads other files"):
        rows(file, AMOUNT)


@pytest.mark.parametrize("make", [in_sqlite, in_duckdb])
def test_a_cut_database_is_named(tmp_path, make):
    file = make(tmp_path / "cut.db", "create table trades as select 1 as amount")
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(UserError, match=r"cut\.db cannot be read"):
        rows(file, AMOUNT)


def test_opening_a_file_again_keeps_the_lock_of_a_running_read(file):
    in_sqlite(file, "create table trades (amount); insert into trades values (1), (2), (3)")
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).executescript('delete from trades')"
    with SqliteFile(file).read("select * from trades") as running:
        open_files(file)
        writer = subprocess.run([sys.executable, "-c", script, file], capture_output=True, text=True)
        assert running.fetchall() == [(1,), (2,), (3,)]
    assert "database is locked" in writer.stderr
