"""Served tables as people export them."""

import gzip
from datetime import UTC, datetime

import duckdb
import pytest

from stellar_completeness.engines.duckdb_plugin import register_udfs
from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS
from stellar_completeness.errors import UserError
from stellar_completeness.served.files import open_served_files

COLUMNS = {"ledger": "integer", "ts": "time", "amount": "integer", "maker": "text"}
AMOUNT = 2**100 + 1
ROW = (7, datetime(2026, 6, 19, 0, 21, 20, tzinfo=UTC), AMOUNT, None)
HEADER = "ledger,ts,amount,maker\n"
CLEAN = f"7,2026-06-19 00:21:20+00,{AMOUNT},\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    connection = duckdb.connect(config=NO_DOWNLOADS)
    connection.execute("set timezone = 'UTC'")
    register_udfs(connection)

    def read(content, name="trades.csv"):
        folder = tmp_path_factory.mktemp("served")
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        select = open_served_files(folder, {"trades": COLUMNS})["trades"]["select"]
        return connection.sql(f"select ledger, ts, amount, maker from ({select})").fetchall()

    return read


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(HEADER + CLEAN, id="psql"),
        pytest.param(HEADER + f"7,2026-06-19 00:21:20.000000 UTC,{AMOUNT},NULL\n", id="BigQuery"),
        pytest.param(("\ufeff" + HEADER + CLEAN).replace("\n", "\r\n"), id="Windows"),
        pytest.param((HEADER + CLEAN).replace(",", "\t"), id="tabs"),
        pytest.param(
            HEADER.upper().replace(",", " , ") + CLEAN.replace(",", " , "), id="capitals and padding"
        ),
        pytest.param("Trades of June\n\n" + HEADER + CLEAN, id="a title"),
        pytest.param("Trades of June,,,\n,,,\n" + HEADER + CLEAN, id="a title in a spreadsheet"),
        pytest.param(HEADER + "\n,,,\n" + CLEAN + ",,,\n\n", id="empty rows"),
        pytest.param(HEADER + f'7.0,6/19/2026 12:21:20 AM,"{AMOUNT:,}",\n', id="a US spreadsheet"),
        pytest.param(
            HEADER.replace(",", ";") + "7,00;19.06.2026 00:21:20;" + f"{AMOUNT:,};\n".replace(",", "."),
            id="a German spreadsheet",
        ),
        pytest.param(HEADER + f"7,2026-06-19T02:21:20+02:00,{AMOUNT},\n", id="another zone"),
        pytest.param(HEADER + f"7,1781828480,{AMOUNT},\n", id="Unix seconds"),
    ],
)
def test_each_spelling_gives_the_same_row(read, content):
    assert read(content) == [ROW]


def test_a_compressed_file_with_a_name_in_capitals_is_found(read):
    assert read(gzip.compress((HEADER + CLEAN).encode()), "Trades.csv.gz") == [ROW]


def test_free_text_keeps_its_spaces_unless_the_header_has_them_too(tmp_path):
    for content, memo in ("id,memo\n1, a \n", " a "), ('id, memo\n1, "a, b"\n', "a, b"):
        (tmp_path / "notes.csv").write_text(content)
        select = open_served_files(tmp_path, {"notes": {"id": "text", "memo": "string"}})["notes"]["select"]
        assert duckdb.sql(select).fetchall() == [("1", memo)]


def test_a_header_alone_is_an_empty_table(read):
    assert read(HEADER) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            HEADER + "7,2026-06-19 00:21:20,1.26765E+30,\n",
            r"column amount: '1.26765E\+30' is not a whole number",
        ),
        (HEADER + "7,2026-06-19 00:21:20,1.5,\n", "'1.5' is not a whole number"),
        (HEADER + "7,2026-06-19 00:21:20,12.000,\n", "'12.000' is not a whole number"),
        (HEADER + "7,01/02/2026 00:21:20,1,\n", "could have its day or its month first"),
        (HEADER + "7,2026-06-19 00:21,1,\n", "gives no time to the second"),
        (HEADER + "7,19 Jun 2026 00:21:20 CST,1,\n", "numeric zone or UTC"),
        (CLEAN, "header row"),
        (HEADER + CLEAN + "   \n" + CLEAN, "a line of spaces"),
        (HEADER + CLEAN * 3000 + CLEAN.replace(",\n", ',"open\n') + CLEAN, "unterminated quote"),
        ("", "is empty"),
        ((HEADER + CLEAN).encode("utf-16"), "(?i)utf-8|unicode"),
    ],
    ids=lambda given: repr(given[-30:]),
)
def test_what_cannot_be_read_exactly_is_refused_with_its_cause(read, content, cause):
    with pytest.raises((UserError, duckdb.Error), match=cause):
        read(content)


def test_a_table_that_is_there_twice_is_refused(tmp_path):
    for name in ("trades.csv", "trades.parquet"):
        (tmp_path / name).touch()
    with pytest.raises(UserError, match="there twice"):
        open_served_files(tmp_path, {"trades": COLUMNS})
