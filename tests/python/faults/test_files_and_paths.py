"""How the files lie, and when they change, must never let damage pass."""

import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from faults.running import busy_chain, judge, meanwhile
from faults.stage import FIRST
from fixtures.chain import PUBNET
from fixtures.damage import drop, drop_served_ledgers, lose, repeat
from fixtures.deployment import deploy
from fixtures.folders import own_lake_files, to_arrow, to_csv, write_files, write_own_lake, write_served
from fixtures.lake_rows import load_ledgers
from fixtures.scenarios.bridges import ROZO
from fixtures.tables import Table

SCOPE = {"source": ["rozo", "sdex"], "from_": FIRST}


@pytest.fixture
def indexer():
    return deploy(busy_chain(4))


def written(indexer, folder):
    return {
        "lake": write_own_lake(indexer, folder / "lake"),
        "served": write_served(indexer, folder / "served"),
    }


def behind_a_link(folder, elsewhere):
    folder.symlink_to(folder.rename(elsewhere))


def test_52_a_ledgers_transactions_are_in_the_folder_of_another_range_and_not_served(indexer, tmp_path):
    drop(indexer, *indexer.rows("sdex", ledger=FIRST + 1))
    places = written(indexer, tmp_path)
    (path,) = places["lake"].glob(f"transactions/*={FIRST}/*.parquet")
    rows = pq.ParquetFile(path).read()
    is_moved = pc.field("ledger_sequence") == FIRST + 1
    (other := path.parents[1] / f"ledger_range={FIRST - 100_000}").mkdir()
    pq.write_table(rows.filter(~is_moved), path)
    pq.write_table(rows.filter(is_moved), other / path.name)

    outcome = judge(tmp_path / "work", **places, **SCOPE)
    assert (outcome.places("sdex"), outcome.places("rozo")) == ([("missing_row", 1, 1)], [])


@pytest.mark.parametrize("moment", ["decode_trades(", "int_completeness__served_digests"])
def test_54_the_lake_is_replaced_by_one_of_only_soroban_during_a_run(indexer, tmp_path, moment):
    """No trade is served, which is right for the new lake. That comes before or after the first reading."""
    drop(indexer, *indexer.rows("sdex"))
    places, thin = written(indexer, tmp_path), tmp_path / "thin"
    load_ledgers(indexer.ledgers, thin, PUBNET, soroban_only=True)
    with meanwhile(moment, lambda: shutil.copytree(thin, places["lake"], dirs_exist_ok=True)):
        outcome = judge(tmp_path / "work", **places, **SCOPE)
    assert (outcome.status, outcome.sources) == (2, {})
    assert "changed" in outcome.error
    assert ".parquet" in outcome.error


@pytest.fixture(scope="module")
def linked_runs(tmp_path_factory):
    """A served subfolder behind a link repeats a row. Then a lake's folder behind a link loses an event."""
    indexer, folder = deploy(busy_chain(4)), tmp_path_factory.mktemp("links")
    places, trades = written(indexer, folder), indexer.served["trades"]
    (places["served"] / "trades.csv").unlink()
    parts = {"a/1.csv": trades.rows, "b/2.csv": trades.rows[2:3]}
    files = {name: to_csv(Table(trades.columns, (), rows)) for name, rows in parts.items()}
    behind_a_link(write_files(files, places["served"] / "trades") / "b", folder / "more trades")
    behind_a_link(places["lake"] / "contract_events" / f"ledger_range={FIRST}", folder / "events")
    first = judge(folder / "work", **places, **SCOPE)

    lose(indexer, "contract_events", FIRST + 1)
    (path,) = (folder / "events").iterdir()
    path.write_bytes(own_lake_files(indexer)[f"contract_events/ledger_range={FIRST}/{path.name}"])
    return first, judge(folder / "work", **places, **SCOPE)


@pytest.mark.xdist_group("links")
def test_56_a_served_subfolder_behind_a_link_is_read(linked_runs):
    assert linked_runs[0].places("sdex") == [("surplus_row", 2, 2)]


@pytest.mark.xdist_group("links")
def test_56_a_change_behind_a_link_in_the_lake_is_seen_by_the_next_run(linked_runs):
    before, after = (outcome.places("rozo") for outcome in linked_runs)
    assert (before, after) == ([], [("census_mismatch", 1, 1), ("hash_mismatch", 1, 1)])


def test_57_the_second_parquet_part_of_a_table_has_amounts_with_a_fraction(indexer, tmp_path):
    places, trades = written(indexer, tmp_path), indexer.served["trades"]
    (places["served"] / "trades.csv").unlink()
    (places["served"] / "trades").mkdir()
    for number, (rows, amount) in enumerate([(trades.rows[:3], 1000), (trades.rows[3:], 1000.4)]):
        table = to_arrow(trades.columns, rows).drop_columns("quote_amount")
        table = table.append_column("quote_amount", pa.array([amount] * len(rows)))
        pq.write_table(table, places["served"] / "trades" / f"part-{number}.parquet")

    outcome = judge(tmp_path / "work", **places, **SCOPE)
    assert outcome.status == 2
    assert "part-1.parquet" in outcome.error
    assert "quote_amount" in outcome.error


def test_58_folders_above_the_inputs_are_named_like_partitions(indexer, tmp_path):
    folder = tmp_path / "source=sdex" / "dt=2026-08-06" / f"ledger_sequence={FIRST}"
    indexer.rows("sdex")[2]["source"] = "soroswap"
    places = written(indexer, folder)
    (registry := folder / "registry.csv").write_text(f"source,contract_id\nrozo,{ROZO}\n")

    outcome = judge(folder / "work", registry=registry, **places, **SCOPE)
    assert (outcome.places("sdex"), outcome.places("rozo")) == ([("missing_row", 2, 2)], [])


def test_87_paths_hold_a_question_mark_a_backslash_and_other_signs(indexer, tmp_path):
    repeat(indexer, indexer.rows("sdex")[0])
    drop_served_ledgers(indexer, FIRST + 3, FIRST + 3)
    outcome = judge(tmp_path / "my 'work' #1", **written(indexer, tmp_path / "a\\b'c? d%20"), **SCOPE)
    assert outcome.places("sdex") == [("missing_row", 3, 3), ("surplus_row", 0, 0)], outcome.error


def test_87_a_work_folder_in_which_duckdb_cannot_keep_its_log_is_refused(indexer, tmp_path):
    outcome = judge(tmp_path / "what?", **written(indexer, tmp_path), **SCOPE)
    assert (outcome.status, "Choose another --workdir" in outcome.error) == (2, True), outcome.error
