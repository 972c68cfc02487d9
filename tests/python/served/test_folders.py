"""Which files make up a table, and when they count as changed."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from served.reading import rows, write
from stellar_completeness.errors import UserError
from stellar_completeness.served.files import open_files

AMOUNT = {"amount": "integer"}


def parquet(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def csv(**columns):
    return "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def jsonl(**columns):
    return "{" + ", ".join(f'"{name}": "{cells[0]}"' for name, cells in columns.items()) + "}"


IN_EVERY_FORMAT = pytest.mark.parametrize("form", [csv, jsonl, parquet])


@IN_EVERY_FORMAT
@pytest.mark.parametrize("above", ["source=other/dt=2026-08-06", "a?*[1]'", "a\\b", "a\\b?*[1]"])
def test_the_path_above_a_table_changes_nothing(tmp_path, form, above):
    name = f"trades.{form.__name__}"
    write(tmp_path, {f"{above}/{name}": form(source=["sdex"]), f"axy1'/{name}": form(source=["decoy"])})
    files = open_files(tmp_path / above)

    assert list(files.columns("trades")) == ["source"]
    assert rows(tmp_path / above, {"source": "text"}) == [("sdex",)]
    assert duckdb.connect().sql(files.select("trades", {"source": "text"})).fetchall() == [("sdex",)]


def test_a_path_that_duckdb_would_take_for_another_is_refused(tmp_path):
    write(tmp_path, {"a\\b?/trades.csv": "amount\n1", "a/bc/trades.csv": "amount\n2"})
    with pytest.raises(UserError, match=r"would read .*a/bc/trades\.csv"):
        rows(tmp_path / "a\\b?", AMOUNT)


@IN_EVERY_FORMAT
def test_folders_below_a_table_supply_only_the_columns_that_its_files_lack(tmp_path, form):
    parts = {"source=a%20b/day=1": "x", "source=7/day=__HIVE_DEFAULT_PARTITION__/id=other": "y"}
    write(tmp_path, {f"trades/{at}/0.{form.__name__}": form(id=[each]) for at, each in parts.items()})

    assert set(rows(tmp_path, {"id": "text", "source": None, "day": None})) == {
        ("x", "a b", 1),
        ("y", "7", None),
    }


def test_linked_folders_are_read_and_their_changes_seen(tmp_path):
    write(tmp_path, {"served/trades/0.csv": "amount\n1", "elsewhere/1.csv": "amount\n2"})
    (tmp_path / "served/trades/more").symlink_to(tmp_path / "elsewhere")
    before = open_files(tmp_path / "served")
    assert rows(tmp_path / "served", AMOUNT) == [(1,), (2,)]
    assert open_files(tmp_path / "served") is before

    status = (tmp_path / "elsewhere/1.csv").stat()
    write(tmp_path, {"elsewhere/1.csv": "amount\n3"})
    os.utime(tmp_path / "elsewhere/1.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert open_files(tmp_path / "served").change_key != before.change_key
    assert rows(tmp_path / "served", AMOUNT) == [(1,), (3,)]


@pytest.mark.parametrize(("target", "cause"), [(".", "already part of its table"), ("gone", "No such file")])
def test_a_link_that_loops_or_leads_nowhere_is_named(tmp_path, target, cause):
    (write(tmp_path, {"trades/0.csv": "amount\n1"}) / "trades/link").symlink_to(target)
    with pytest.raises(UserError, match=f"trades/link.*{cause}"):
        open_files(tmp_path).columns("trades")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Trades.xlsx"], r"Trades\.xlsx cannot be read"),
        (["trades.csv", "trades.csv.bz2"], r"trades\.csv\.bz2 cannot be read"),
        (["trades/0.csv", "trades/sub/1.csv.tmp"], r"1\.csv\.tmp cannot be read"),
        (["trades.csv", "trades.parquet"], "there twice"),
        (["trades/0.parquet", "trades/_delta_log/0.json"], "both Parquet and JSON"),
        (["trades.parquet"], r"trades\.parquet cannot be read as Parquet"),
        (["trades/0.csv", "trades/1.csv.gz"], r"1\.csv\.gz cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_stops_its_own_table_alone(tmp_path, names, cause):
    files = open_files(write(tmp_path, dict.fromkeys([*names, "other.csv"], "amount\n1\n")))

    assert (files.columns("other"), files.columns("absent")) == ({"amount": "HUGEINT"}, None)
    with pytest.raises(UserError, match=cause):
        files.columns("trades")


def test_hidden_files_and_markers_are_not_parts(tmp_path):
    names = ["_SUCCESS", ".0.csv.crc", "~$0.csv", "_1.csv"]
    assert rows(write(tmp_path, {f"trades/{name}": "amount\n1" for name in names}), AMOUNT) == [(1,)]


def test_one_file_or_one_folder_can_be_the_table(tmp_path):
    write(tmp_path, {"Trades.csv": "amount\n1", "notes.txt": "", "fills/0.csv": "amount\n2"})

    assert open_files(tmp_path).names() == ["fills", "trades"]
    assert open_files(tmp_path / "Trades.csv").names() == ["trades"]
    assert open_files(tmp_path / "fills", as_one_table=True).names() == ["fills"]
    for name in ("notes.txt", "nowhere"):
        with pytest.raises(UserError, match=f"{name} cannot be read"):
            open_files(tmp_path / name)


def test_the_exports_of_stellar_etl_are_hubbles_tables(tmp_path):
    names = [
        "1-64-trades.txt",
        "65-128-trades.txt",
        "1-64-token_transfer.txt",
        "exported_ledgers/1-64-ledgers.txt",
    ]
    write(tmp_path, {name: f'{{"amount": {number}}}\n' for number, name in enumerate(names)})
    write(
        tmp_path,
        {"129-192-trades.txt": "", "exported_effects.txt": "", "1-64-assets.parquet": parquet(a=[1])},
    )

    assert open_files(tmp_path).names() == [
        *("history_assets", "history_effects", "history_ledgers", "history_trades", "token_transfers_raw")
    ]
    assert rows(tmp_path, AMOUNT, "history_trades") == [(0,), (1,)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([-1], pa.int32()), pa.array([2**64 - 1], pa.uint64())),
        (pa.array([1]), pa.array([Decimal("1.4")])),
        (pa.array([None]), pa.array(["a"])),
    ],
)
def test_parquet_parts_of_different_types_are_widened_exactly(tmp_path, first, second):
    write(tmp_path, {"trades/0.parquet": parquet(amount=first), "trades/1.parquet": parquet(Amount=second)})
    assert rows(tmp_path, AMOUNT) == [(first[0].as_py(),), (second[0].as_py(),)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"amount": [1.4]}, r"BIGINT in .*0\.parquet, DOUBLE in .*1\.parquet"),
        ({"amount": pa.array([1], pa.decimal128(38, 30))}, r"DECIMAL\(38,30\) in .*1\.parquet"),
        ({"other": [1]}, r"1\.parquet has no column amount"),
        ({"amount": pa.array([2**200], pa.decimal256(76, 0))}, r"1\.parquet, column amount: .* as a float"),
        ({"amount": pa.array([[1]], pa.list_(pa.decimal256(39, 0)))}, "only as a float"),
    ],
)
def test_a_parquet_column_that_cannot_be_read_exactly_is_refused_if_it_is_read(tmp_path, second, cause):
    write(
        tmp_path,
        {"trades/0.parquet": parquet(id=[0], amount=[1]), "trades/1.parquet": parquet(id=[1], **second)},
    )

    assert rows(tmp_path, {"id": "integer"}) == [(0,), (1,)]
    assert open_files(tmp_path).sample("trades", 1) == [{"id": 0}]
    with pytest.raises(UserError, match=cause):
        rows(tmp_path, AMOUNT)


def test_a_csv_part_that_lacks_a_column_is_named(tmp_path):
    write(tmp_path, {"trades/0.csv": "id,amount\n1,1", "trades/1.csv": "id\n2"})
    with pytest.raises(UserError, match=r"1\.csv has no column amount"):
        rows(tmp_path, {"id": "text", **AMOUNT})


def test_threads_share_one_import_and_one_registration(tmp_path):
    files, calls = open_files(write(tmp_path, {"trades.csv": "amount\n" + "1\n" * 50_000})), []

    def add_macro(connection):
        calls.append(connection.execute("create macro twice(x) as 2 * x"))

    def total(_):
        files.register(add_macro)
        relation = files.relation("trades", AMOUNT)
        return files.query(f"select twice(count(*)) + ? as n from {relation}", [1]).to_pylist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(total, range(6))) == [[{"n": 100_001}]] * 6
    (tmp_path / "trades.csv").unlink()
    assert (total(0), len(calls)) == ([{"n": 100_001}], 1)


def test_an_error_of_the_engine_names_the_place_and_not_our_sql(tmp_path):
    files = open_files(write(tmp_path, {"trades.parquet": parquet(amount=["many"])}))
    with pytest.raises(
        UserError, match=f"^{tmp_path} cannot be read: Could not convert string 'many'"
    ) as error:
        files.query(f"select amount::int from {files.relation('trades', AMOUNT)}")
    assert "select" not in str(error.value)
