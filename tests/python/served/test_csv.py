"""Served tables as people export them."""

import gzip
from datetime import UTC, datetime

import duckdb
import pytest
import zstandard

from served.reading import rows, write
from stellar_completeness.errors import UserError
from stellar_completeness.served.files import open_files

COLUMNS = {"ledger": "integer", "ts": "time", "amount": "integer", "maker": "text"}
AMOUNT = 2**100 + 1
ROW = (7, datetime(2026, 6, 19, 0, 21, 20, tzinfo=UTC), AMOUNT, None)
HEADER = "ledger,ts,amount,maker\n"
CLEAN = f"7,2026-06-19 00:21:20+00,{AMOUNT},\n"


@pytest.fixture
def read(tmp_path):
    return lambda content, name="trades.csv": rows(write(tmp_path, {name: content}), COLUMNS)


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
        pytest.param(HEADER + f"7,Fri Jun 19 2026 02:21:20 GMT+0200 (CEST),{AMOUNT},\n", id="JavaScript"),
        pytest.param("Trades\r\n" + HEADER + CLEAN, id="a title with another line end"),
        pytest.param('"Trades\nof June"\n' + HEADER + CLEAN, id="a title of two lines"),
        pytest.param("Ledger,7\n" + HEADER + CLEAN, id="a title that names a column"),
        pytest.param(HEADER + "   \r\n" + CLEAN, id="mixed line ends and a line of spaces"),
        pytest.param(HEADER[:-1] + ",note\n" + CLEAN[:-1] + ',"a \\"b\\", c"\n', id="backslashed quotes"),
        pytest.param(HEADER[:-1] + ",note\n" + CLEAN[:-1] + "," + "x" * 3_000_000, id="a long line"),
    ],
)
def test_each_spelling_gives_the_same_row(read, content):
    assert read(content) == [ROW]


@pytest.mark.parametrize(
    ("name", "compress"), [("Trades.CSV.GZ", gzip.compress), ("trades.tsv.zst", zstandard.compress)]
)
def test_a_compressed_file_is_read_unless_it_is_cut_short(read, name, compress):
    assert read(compress((HEADER + CLEAN).encode()), name) == [ROW]
    many = "".join(CLEAN.replace("7,", f"{ledger},", 1) for ledger in range(20_000))
    with pytest.raises(UserError, match=f"{name} cannot be read"):
        read(compress((HEADER + many).encode())[:-9], name)


@pytest.mark.parametrize(
    ("content", "memo"), [("id,memo\n1, a \n", " a "), ('id, memo\n1, "a, b"\n', "a, b")]
)
def test_free_text_keeps_its_spaces_unless_the_header_has_them_too(tmp_path, content, memo):
    assert rows(write(tmp_path, {"trades.csv": content}), {"id": "text", "memo": "string"}) == [("1", memo)]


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
        (HEADER + "7,00:21:20,1,\n", "lacks a day, a month or a year"),
        (HEADER + "7,2026-06-19 00:21:20 CST,1,\n", "numeric zone or UTC"),
        (HEADER + "7,26-06-19 00:21:20,1,\n", "its day or its year first"),
        (HEADER + CLEAN + "7,1781828480,1,\n", "'1781828480' is a bare number"),
        (HEADER + f"7,2026-06-19 00:21:20,{2**127},\n", "more than 128 bits"),
        (CLEAN + HEADER + CLEAN, "at most a title above it"),
        ("Ledger," + HEADER, "more than one column named ledger"),
        ("ledger,ts,amout,maker\n", "no column amount. Did you mean 'amout'"),
        (HEADER + CLEAN * 3000 + "7,2026\n", "line 3002: it has 2 cells, and the header has 4"),
        (HEADER + CLEAN[:-1] + ",x\n", "line 2: it has 5 cells"),
        (
            HEADER + CLEAN * 3000 + CLEAN.replace(",\n", ',"open\n') + CLEAN,
            "line 3002: a quote is not closed",
        ),
        ((HEADER + CLEAN * 3000).encode() + CLEAN[:-1].encode() + b"\xe9\n", "not UTF-8"),
        ("", "is empty"),
        ((HEADER + CLEAN).encode("utf-16"), "(?i)utf-8|unicode"),
    ],
    ids=lambda given: repr(given[-30:]),
)
def test_what_cannot_be_read_exactly_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("kind", "cells", "sql_type", "values"),
    [
        ("wide_integer", [f"{-(2**255)}", "+1"], "BIGNUM", [-(2**255), 1]),
        ("time", ["1781828480123", "NULL"], "HUGEINT", [1781828480123, None]),
        (
            "decimal",
            ["0.10000000000000000001", "1e-7", '"1,234.50"'],
            "VARCHAR",
            ["0.10000000000000000001", "0.0000001", "1234.50"],
        ),
        ("float", ["1.5e3", " 2 ", "-inf"], "DOUBLE", [1500, 2, float("-inf")]),
        ("boolean", ["t", "FALSE", "Yes", "0"], "BOOLEAN", [True, False, True, False]),
        ("text", ["\\x00fF", "\\N", " \\x "], "BLOB", [b"\0\xff", None, b""]),
        ("text", ["\\x00", "\\x0", "null", "\u00a0a"], "VARCHAR", ["\\x00", "\\x0", None, "a"]),
        ("string", ["\\x00", "\\x01"], "VARCHAR", ["\\x00", "\\x01"]),
        ("json", ["null"], "VARCHAR", ["null"]),
        (None, ["-1", ""], "HUGEINT", [-1, None]),
        (None, [f"{2**200}"], "BIGNUM", [2**200]),
        (None, ["True", "f"], "BOOLEAN", [True, False]),
        (None, ["007", "8"], "VARCHAR", ["007", "8"]),
    ],
)
def test_each_kind_has_its_type_and_exact_values(tmp_path, kind, cells, sql_type, values):
    write(tmp_path, {"trades.csv": "id,value\n" + "".join(f"1,{cell}\n" for cell in cells)})

    assert open_files(tmp_path).types("trades", {"value": kind}) == {"value": sql_type}
    assert rows(tmp_path, {"value": kind}) == [(value,) for value in values]


@pytest.mark.parametrize(
    ("kind", "usual", "odd", "cause"),
    [
        (None, "1", "1.4", "is not a whole number"),
        (None, "t", "maybe", "is neither true nor false"),
        ("time", "1781828480", "2026-06-19 00:21:20", "is not a whole number"),
        ("text", "\\x0abc", "\\xabc", "is not .x and pairs"),
        ("text", "\\x41", "A", "is not .x and pairs"),
        ("decimal", "1.5", "1,234", "could have a decimal comma or"),
        ("float", "1.5", "1_0", "is not a number"),
    ],
)
def test_a_late_cell_that_does_not_fit_is_named_each_time(tmp_path, kind, usual, odd, cause):
    write(tmp_path, {"trades.tsv": "id\tvalue\n" + f"1\t{usual}\n" * 3000 + f"1\t{odd}\n"})
    for _ in range(2):
        with pytest.raises(UserError, match=rf"^{tmp_path}/trades.tsv, column value.*: '.*' {cause}[^(]*$"):
            rows(tmp_path, {"value": kind})


def test_a_decimal_comma_is_read_where_semicolons_separate_cells(tmp_path):
    write(tmp_path, {"trades.csv": "id;price\n1;1.234,5\n2;1,234\n3;1.25\n"})
    assert rows(tmp_path, {"price": "decimal"}) == [("1234.5",), ("1.234",), ("1.25",)]


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        ("id;price\n1;5.000\n", "decimal", "5.000 could have a decimal point or thousands"),
        ("price\n" + 3000 * "7\n" + "007\n", None, "007 may be an id"),
    ],
    ids=["thousands", "leading zeros"],
)
def test_a_number_that_may_mean_something_else_is_refused(tmp_path, content, kind, cause):
    with pytest.raises(UserError, match=cause):
        rows(write(tmp_path, {"trades.csv": content}), {"price": kind})


def test_a_row_is_kept_when_only_the_columns_that_are_read_are_empty(tmp_path):
    assert rows(write(tmp_path, {"trades.csv": "ledger,note\n,x\n"}), {"ledger": "integer"}) == [(None,)]


def test_columns_keep_their_spelling_and_a_sample_its_text(tmp_path):
    files = open_files(
        write(tmp_path, {"Fills.csv": "June\n txHash ,Op Index,is-open,\nab,01,t,\ncd,2,f,\n"})
    )

    assert files.columns("FILLS") == {
        "txHash": "VARCHAR",
        "Op_Index": "VARCHAR",
        "is_open": "BOOLEAN",
        "column3": "VARCHAR",
    }
    assert files.sample("fills", 1) == [{"txHash": "ab", "Op_Index": "01", "is_open": "t", "column3": None}]


def test_a_select_runs_in_any_duckdb_and_rounds_nothing(tmp_path):
    files = open_files(write(tmp_path, {"trades.csv": HEADER + CLEAN.replace("7,", " 7 ,", 1)}))
    select = files.select("trades", COLUMNS)
    assert duckdb.connect().sql(select).fetchall() == [ROW]

    write(tmp_path, {"trades.csv": HEADER + CLEAN.replace("7,", "7.4,", 1)})
    with pytest.raises(duckdb.Error, match=r"column ledger: 7\.4"):
        duckdb.connect().sql(select).fetchall()


def test_a_header_that_changes_before_the_import_is_followed_or_refused(tmp_path):
    files = open_files(write(tmp_path, {"trades.csv": "a,b,c\n1,2,3\n"}))
    moved, lost = (
        files.relation("trades", {"a": "text"}),
        files.relation("trades", {"a": "text", "c": "text"}),
    )
    write(tmp_path, {"trades.csv": "b,a\n2,1\n"})

    assert files.query(f"from {moved}").to_pylist() == [{"a": "1"}]
    with pytest.raises(UserError, match="has no column c"):
        files.query(f"from {lost}")
