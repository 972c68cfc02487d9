"""Each rule, on both sides of its default limit, in the API and in SQL. No build runs between the cases."""

import shutil

import pytest

from fixtures.deployment import set_cursor
from fixtures.folders import to_csv
from operating.indexer import TIP, ago, query, rewrite_export
from operating.serving import client_of, metrics_of

pytestmark = pytest.mark.xdist_group("operating")

MINUTE, HOUR = 60, 3600
# Time passes between writing a case and asking about it, so the fresh side keeps this far from the limit.
LEEWAY = 20


@pytest.fixture
def cursor_file(indexer):
    path = indexer.folder / "served" / "ingestion_cursors.csv"
    held = path.read_bytes()
    yield path
    path.write_bytes(held)


def date_the_verdict(work, time):
    query(work, f"update completeness.snapshot_history set computed_at = '{time}'")
    rewrite_export(work, computed_at=time)


@pytest.mark.parametrize(
    ("verdict_age", "silence", "distance", "reasons"),
    [
        (26 * HOUR - LEEWAY, 0, 0, []),
        (26 * HOUR + 2, 0, 0, ["verdict_old"]),
        (0, 10 * MINUTE - LEEWAY, 0, []),
        (0, 10 * MINUTE + 2, 0, ["cursor_silent"]),
        (0, 0, 34_560, []),
        (0, 0, 34_561, ["cursor_far"]),
        (0, 0, -34_560, []),
        (0, 0, -34_561, ["cursor_far"]),
        (99 * HOUR, HOUR, 10**6, ["verdict_old", "cursor_silent", "cursor_far"]),
    ],
)
def test_each_limit(indexer, cursor_file, tmp_path, verdict_age, silence, distance, reasons):
    work, deployment = indexer.copy_of_work(tmp_path), indexer.deployment.copy()
    date_the_verdict(work, ago(seconds=verdict_age))
    set_cursor(deployment, TIP + distance, ago(seconds=silence))
    cursor_file.write_bytes(to_csv(deployment.served["ingestion_cursors"]))

    answer = client_of(work).get("/v1/coverage").json()
    assert (answer["flags"]["stale"], answer["stale_reasons"]) == (bool(reasons), reasons)
    assert query(work, "select is_stale from completeness.completeness_staleness") == [(bool(reasons),)]
    metrics = metrics_of(client_of(work))
    assert metrics["stale",] == bool(reasons)
    assert [key[1] for key, value in metrics.items() if key[0] == "stale_rule" and value] == reasons


def test_a_cursor_that_is_gone_or_unreadable_is_stale(indexer, cursor_file):
    client = client_of(indexer.work)
    cursor_file.write_bytes(cursor_file.read_bytes().splitlines(keepends=True)[0])
    assert client.get("/v1/coverage").json()["stale_reasons"] == ["cursor_silent", "tip_old"]
    cursor_file.unlink()
    answer = client.get("/v1/coverage").json()
    assert (answer["stale_reasons"], len(answer["data"]["sources"])) == (["cursor_unreadable"], 4)


@pytest.mark.parametrize(
    ("tip_source", "age", "reasons"),
    [("census", 26 * HOUR - LEEWAY, []), ("census", 26 * HOUR + 2, ["tip_old"]), ("to", 9999 * HOUR, [])],
)
def test_with_no_cursor_an_old_tip_is_stale_unless_it_was_asked_for(
    omitting, tmp_path, tip_source, age, reasons
):
    assert client_of(omitting).get("/v1/coverage").json()["stale_reasons"] == ["tip_old"]
    work = shutil.copytree(omitting, tmp_path / "work")
    rewrite_export(work, tip_source=tip_source, tip_close_time=int(ago(seconds=age).timestamp()))
    client = client_of(work)
    assert client.get("/v1/coverage").json()["stale_reasons"] == reasons
    assert metrics_of(client)["stale_rule", "tip_old"] == bool(reasons)
    assert ("tip closed longer ago" in client.get("/").text) == bool(reasons)


def test_no_verdict_is_stale(indexer, tmp_path):
    client = client_of(tmp_path)
    answer = client.get("/v1/coverage").json()
    assert (answer["flags"]["stale"], answer["stale_reasons"]) == (True, ["no_verdict"])
    assert (answer["data"]["sources"], answer["data"]["complete_sources"]) == ([], 0)
    assert metrics_of(client)["stale",] == 1
    assert client.get("/v1/findings").status_code == 404
    assert "No verdict yet" in client.get("/").text

    work = indexer.copy_of_work(tmp_path)
    query(work, "delete from completeness.snapshot_history")
    assert query(work, "select has_no_verdict, is_stale from completeness.completeness_staleness") == [
        (True, True)
    ]
